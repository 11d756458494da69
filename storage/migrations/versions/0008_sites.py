"""The user's sheets and rows, each row's verdict, the signs on pages, and their views."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_LAST_PLACE = 2**31 - 1
_VIEWS = {
    "site_verdicts": """
        SELECT site_rows.id, site_rows.topic, origin, sheets.name AS sheet, worksheet, line, site_rows.name, seed,
               cells AS columns, verdict, reason, evidence, checked_at
        FROM site_rows LEFT JOIN sheets ON sheets.id = place ORDER BY place, site_rows.id""",
    "site_forms": """
        SELECT row_id AS site_id, offers.seed, result_id AS form_id, offers.url, page, relation, vendor, offers.status
        FROM row_seeds
        JOIN offers ON offers.topic = row_seeds.topic AND offers.seed = row_seeds.seed
        JOIN results ON results.id = result_id
        WHERE offers.status <> 'gone' AND NOT rejected""",
}


def upgrade() -> None:
    _add_tables()
    _add_rows()
    for name, query in _VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def _add_tables() -> None:
    op.create_table(
        "sheets",
        sa.Column("id", sa.Integer(), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("topic", "name", "path", "checksum")),
        sa.Column("headings", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "site_rows",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("stale", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("topic", "origin", "verdict", "search_text")),
        *(sa.Column(name, sa.Text()) for name in ("reason", "seed", "evidence", "worksheet", "name")),
        sa.Column("checked_at", sa.DateTime()),
        sa.Column("line", sa.Integer()),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("seeds", "cells")),
        sa.Column("links", sa.JSON()),
    )
    op.create_index("site_rows_in_order", "site_rows", ["place", "id"])
    op.create_index("site_rows_counted", "site_rows", ["verdict", "reason", "place", "origin", "topic"])
    stale = sa.text("stale")
    op.create_index("site_rows_stale", "site_rows", ["topic"], sqlite_where=stale, postgresql_where=stale)
    op.create_table(
        "row_seeds",
        sa.Column("row_id", sa.Integer(), sa.ForeignKey("site_rows.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("seed", sa.Text(), primary_key=True),
        sa.Column("topic", sa.Text(), nullable=False),
    )
    op.create_index("row_seeds_by_seed", "row_seeds", ["topic", "seed", "row_id"])
    long_id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "page_signs",
        sa.Column("page_id", long_id, primary_key=True, autoincrement=False),
        sa.Column("sign", sa.Text(), nullable=False),
    )


def _add_rows() -> None:
    """Each stored seed gets a row. It is stale, so the next crawl or listing works out its verdict."""
    as_list = "json_array" if op.get_bind().dialect.name == "sqlite" else "json_build_array"
    op.execute(f"""
        INSERT INTO site_rows (place, stale, topic, origin, verdict, search_text, seed, seeds, cells)
        SELECT {_LAST_PLACE}, true, topic, origin, 'unfinished', lower(url), url, {as_list}(url), '{{}}'
        FROM seeds ORDER BY added_at, url""")
    op.execute("INSERT INTO row_seeds (row_id, seed, topic) SELECT id, seed, topic FROM site_rows")
    op.execute("""
        UPDATE site_rows SET verdict = 'found'
        WHERE id IN (SELECT row_id FROM row_seeds JOIN offers USING (topic, seed)
                     JOIN results ON results.id = result_id WHERE offers.status = 'live' AND NOT rejected)""")
    # These pages were read without looking for signs, frames or ticket links, so they are no grounds for `none`.
    op.execute("""
        INSERT INTO page_signs (page_id, sign)
        SELECT id, 'unexamined' FROM pages
        WHERE outcome IN ('ok', 'not_modified') AND kind <> 'sitemap' AND (depth = 0 OR prior >= -1.2)""")
