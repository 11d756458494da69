"""The files that seeds came from, the types of the user's cells, and each worksheet's own headings."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_PASSWORD = re.compile(r"(?<=//)[^/\s]*@")
_sheets = sa.table("sheets", sa.column("id"), sa.column("headings", sa.JSON))
_rows = sa.table("site_rows", *map(sa.column, ("id", "place", "worksheet", "search_text")), sa.column("cells", sa.JSON))


def upgrade() -> None:
    op.create_table("seed_files", sa.Column("path", sa.Text(), primary_key=True))
    op.execute("INSERT INTO seed_files SELECT DISTINCT path FROM sheets WHERE path <> ''")
    op.add_column("sheets", sa.Column("chosen", sa.JSON()))
    op.add_column("site_rows", sa.Column("numbers", sa.JSON()))
    _part_headings(op.get_bind())
    _drop_passwords(op.get_bind())


def _part_headings(connection: sa.Connection) -> None:
    """Each row has all of its worksheet's headings."""
    for sheet in connection.scalars(sa.select(_sheets.c.id)).all():
        firsts = sa.select(sa.func.min(_rows.c.id)).where(_rows.c.place == sheet).group_by(_rows.c.worksheet)
        rows = connection.execute(sa.select(_rows).where(_rows.c.id.in_(firsts)).order_by(_rows.c.id))
        headings = {row.worksheet or "": list(row.cells) for row in rows}
        connection.execute(_sheets.update().where(_sheets.c.id == sheet).values(headings=headings))


def _drop_passwords(connection: sa.Connection) -> None:
    for row in connection.execute(sa.select(_rows).where(_rows.c.search_text.like("%//%@%"))).all():
        cells = {heading: _PASSWORD.sub("", cell) for heading, cell in row.cells.items()}
        values = {"cells": cells, "search_text": _PASSWORD.sub("", row.search_text)}
        connection.execute(_rows.update().where(_rows.c.id == row.id).values(values))
