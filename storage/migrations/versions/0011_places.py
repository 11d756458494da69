"""The places that each form offers, from its stored description."""

import sqlalchemy as sa
from alembic import op

from recognition.forms.places import places_of
from storage.place_tables import place_rows

revision = "0011"
down_revision = "0010"

_results = sa.table("results", sa.column("id"), sa.column("description", sa.JSON))


def upgrade() -> None:
    places = op.create_table(
        "places",
        sa.Column("result_id", sa.Integer(), sa.ForeignKey("results.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("code", sa.Text()),
        sa.Column("search_text", sa.Text(), nullable=False),
    )
    connection = op.get_bind()
    for number in connection.scalars(sa.select(_results.c.id)).all():
        description = connection.scalar(sa.select(_results.c.description).where(_results.c.id == number))
        if rows := place_rows(number, places_of(description)):
            connection.execute(places.insert(), rows)
