"""Readers' "less like this" and muted sites, and when a notice without a link left its page."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("visits", sa.Column("disliked", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("items", sa.Column("missing_since", sa.DateTime()))
    unlinked = sa.text("url_key IS NULL")
    op.create_index("items_unlinked", "items", ["page_url"], sqlite_where=unlinked, postgresql_where=unlinked)
    op.create_table(
        "muted_sites",
        sa.Column("profile", sa.Text(), primary_key=True),
        sa.Column("site", sa.Text(), primary_key=True),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
