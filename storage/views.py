"""The documented views, which are the stable way to read the database."""

from sqlalchemy import Connection

_VIEWS = {
    "forms": """
        SELECT id, topic, site, host, url, title, score, mode, language, status, first_seen, last_seen,
               unreachable_since, cause, action, method, query, fields, purpose
        FROM results WHERE NOT rejected""",
    "form_fields": """
        SELECT forms.id AS form_id, field.key AS role, {name} AS name, {id} AS id, {label} AS label, {xpath} AS xpath
        FROM forms, json_each(forms.fields) AS field""",
    "form_places": """
        SELECT result_id AS form_id, name, code, role FROM places JOIN forms ON forms.id = result_id""",
    "form_events": """
        SELECT events.id, result_id AS form_id, run_id, at, kind, events.topic,
               coalesce(forms.site, events.site) AS site, events.url, title, detail, code, facts, seeds
        FROM events LEFT JOIN forms ON forms.id = result_id WHERE result_id IS NULL OR forms.id IS NOT NULL""",
    "site_verdicts": """
        SELECT site_rows.id, site_rows.topic, origin, sheets.name AS sheet, worksheet, line, site_rows.name, seed,
               cells AS columns, verdict, reason, evidence, checked_at, sells, channels, "check", correction
        FROM site_rows LEFT JOIN sheets ON sheets.id = place ORDER BY place, site_rows.id""",
    "site_forms": """
        SELECT row_id AS site_id, offers.seed, result_id AS form_id, offers.url, page, relation, vendor, offers.status
        FROM row_seeds
        JOIN offers ON offers.topic = row_seeds.topic AND offers.seed = row_seeds.seed
        JOIN results ON results.id = result_id
        WHERE offers.status <> 'gone' AND NOT rejected""",
    "site_channels": """
        SELECT site_rows.id AS site_id, {channel} AS channel, {vendor} AS vendor, {vendor_name} AS vendor_name,
               {page} AS page, {quote} AS quote, {seen_at} AS seen_at
        FROM site_rows, {each_item}(site_rows.channels) AS field""",
    "run_failures": """
        SELECT run_id, topic, started_at, outcome AS cause, pages
        FROM run_outcomes JOIN runs ON runs.id = run_id
        WHERE outcome NOT IN ('ok', 'not_modified', 'redirect', 'no_sitemap', 'robots', 'parked')""",
}
_PARTS = ("name", "id", "label", "xpath", "channel", "vendor", "vendor_name", "page", "quote", "seen_at")


def create_views(connection: Connection) -> None:
    """Make them anew, in the place of any older ones."""
    is_sqlite = connection.dialect.name == "sqlite"
    # SQLite has had ->> only since 3.38, and an older client could not open the file at all.
    part = "json_extract(field.value, '$.{}')" if is_sqlite else "field.value ->> '{}'"
    blanks = {name: part.format(name) for name in _PARTS}
    blanks["each_item"] = "json_each" if is_sqlite else "json_array_elements"
    for name in reversed(_VIEWS):
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
    for name, query in _VIEWS.items():
        connection.exec_driver_sql(f"CREATE VIEW {name} AS {query.format(**blanks)}")
