"""Search text in simplified Chinese, so that either script finds it."""

import sqlalchemy as sa
from alembic import op

from storage.queries.search import search_text

revision = "0006"
down_revision = "0005"

_RESULTS = sa.table("results", *map(sa.column, ("id", "title", "url", "search_text")), sa.column("fields", sa.JSON))


def upgrade() -> None:
    connection = op.get_bind()
    changed = []
    for row in connection.execute(sa.select(_RESULTS)):
        if not row.search_text.isascii():
            text = search_text(row.title, row.url, row.fields)
            if text != row.search_text:
                changed.append({"result": row.id, "search_text": text})
    if changed:
        connection.execute(sa.update(_RESULTS).where(_RESULTS.c.id == sa.bindparam("result")), changed)
