"""The items on matched sites, and readers' visits."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "items",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("page_url", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("notice", sa.Boolean(), nullable=False),
        sa.Column("posted", sa.Date()),
        sa.Column("title_key", sa.BigInteger(), nullable=False),
        sa.Column("url_key", sa.BigInteger()),
        sa.Column("first_seen", sa.DateTime(), nullable=False),
        sa.Column("run_id", sa.Integer()),
        sqlite_autoincrement=True,
    )
    op.create_index("items_by_title", "items", ["title_key"])
    op.create_index("items_by_url", "items", ["url_key"])
    op.create_index("items_by_time", "items", ["first_seen", "topic", "notice", "posted", "site"])
    op.create_index("items_by_path", "items", ["path", "first_seen", "topic"])
    op.create_table(
        "visits",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("profile", sa.Text(), nullable=False),
        sa.Column("path", sa.JSON(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
    op.create_index("visits_by_profile", "visits", ["profile", "at"])
