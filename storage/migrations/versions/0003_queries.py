"""Text search, the indexes behind the lists, and the documented views."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0001"

_VIEWS = {
    "forms": """
        SELECT id, topic, site, host, url, title, score, mode, language, status, first_seen, last_seen,
               unreachable_since, cause, action, method, query, fields
        FROM results WHERE NOT rejected""",
    "form_fields": """
        SELECT forms.id AS form_id, field.key AS role, {name} AS name, {id} AS id, {label} AS label, {xpath} AS xpath
        FROM forms, json_each(forms.fields) AS field""",
    "form_events": """
        SELECT events.id, result_id AS form_id, run_id, at, kind, topic, site, events.url, title, detail
        FROM events JOIN forms ON forms.id = result_id""",
    "run_failures": """
        SELECT run_id, topic, started_at, outcome AS cause, pages
        FROM run_outcomes JOIN runs ON runs.id = run_id
        WHERE outcome NOT IN ('ok', 'not_modified', 'redirect', 'no_sitemap')""",
}


def upgrade() -> None:
    op.add_column("results", sa.Column("search_text", sa.Text(), nullable=False, server_default=""))
    listed = "status mode language topic rejected id score first_seen last_seen site search_text"
    op.create_index("results_listed", "results", listed.split())
    ranked = "score id rejected status mode language topic first_seen last_seen site search_text"
    op.create_index("results_ranked", "results", ranked.split())
    rejected = sa.text("rejected")
    op.create_index("results_rejected", "results", ["id"], sqlite_where=rejected, postgresql_where=rejected)
    op.create_index("events_counted", "events", ["run_id", "kind", "fetches", "result_id"])
    # SQLite has had ->> only since 3.38, and an older client could not open the file at all.
    part = "json_extract(field.value, '$.{}')" if op.get_bind().dialect.name == "sqlite" else "field.value ->> '{}'"
    parts = {name: part.format(name) for name in ("name", "id", "label", "xpath")}
    for name, query in _VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query.format(**parts)}")
