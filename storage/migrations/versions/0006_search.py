"""Search text in simplified Chinese, so that either script finds it, and quicker lists on PostgreSQL."""

import sqlalchemy as sa
from alembic import op

from storage.text.folding import search_text

revision = "0006"
down_revision = "0005"

_RESULTS = sa.table("results", *map(sa.column, ("id", "title", "url", "search_text")), sa.column("fields", sa.JSON))


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        _narrow_results()
    _fold_search_text()


def _narrow_results() -> None:
    """Let lists scan the table, since a covering index is of no use for rows written after the last vacuum.

    A row's JSON moves out of line when it is next written. With no index on `last_seen` and room left in each block,
    a re-check then rewrites its row in place.
    """
    op.drop_index("results_listed")
    op.drop_index("results_ranked")
    op.create_index("results_by_score", "results", ["score", "id"])
    op.execute("ALTER TABLE results SET (toast_tuple_target = 512, fillfactor = 90)")
    op.execute("ALTER TABLE results ALTER search_text SET STORAGE PLAIN")


def _fold_search_text() -> None:
    connection = op.get_bind()
    changed = []
    for row in connection.execute(sa.select(_RESULTS)):
        if not row.search_text.isascii():
            text = search_text(row.title, row.url, row.fields)
            if text != row.search_text:
                changed.append({"result": row.id, "search_text": text})
    if changed:
        connection.execute(sa.update(_RESULTS).where(_RESULTS.c.id == sa.bindparam("result")), changed)
