"""Each observation's site, so that one site's can be loaded alone. Offers no longer outlast their seeds."""

import sqlalchemy as sa
from alembic import op

from recognition.hosts import site_of

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("observations", sa.Column("site", sa.Text(), nullable=False, server_default=""))
    pages = op.get_bind().execute(sa.text("SELECT topic, url FROM observations"))
    if rows := [{"topic": topic, "url": url, "site": site_of(url)} for topic, url in pages]:
        op.get_bind().execute(sa.text("UPDATE observations SET site = :site WHERE topic = :topic AND url = :url"), rows)
    op.create_index("observations_by_site", "observations", ["topic", "site", "is_pending"])
    redirects = sa.text("redirect IS NOT NULL")
    op.create_index(
        "observations_by_redirect", "observations", ["redirect"], sqlite_where=redirects, postgresql_where=redirects
    )
    op.execute("""
        DELETE FROM offers
        WHERE NOT EXISTS (SELECT 1 FROM seeds WHERE seeds.topic = offers.topic AND seeds.url = offers.seed)""")
