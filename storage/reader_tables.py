"""The tables of items, and of what readers do with them. A change here needs a migration."""

from sqlalchemy import BigInteger, Boolean, Column, Date, Index, Integer, Table, Text, false, text

from storage.schema import Json, Moment, metadata

# Written once, when first seen, so that the table grows with the changes and not with the nights.
items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("page_url", Text, nullable=False),
    Column("url", Text, nullable=False),  # the page's own, for an entry that links nowhere
    Column("title", Text, nullable=False),
    Column("path", Text, nullable=False),  # a JSON array, kept as text so that it can be grouped
    Column("notice", Boolean, nullable=False),  # release 0.1.0 stored other entries too
    Column("posted", Date),  # as the page gives it
    Column("title_key", BigInteger, nullable=False),  # see storage.reader.posts
    Column("url_key", BigInteger),  # null for an entry that links nowhere
    Column("first_seen", Moment, nullable=False),
    Column("run_id", Integer),
    Column("missing_since", Moment),  # when an entry that links nowhere was first missed on its page
    Index("items_by_title", "title_key"),
    Index("items_by_url", "url_key"),
    Index("items_by_time", "first_seen", "topic", "notice", "posted", "site"),
    Index("items_by_path", "path", "first_seen", "topic"),
    Index("items_unlinked", "page_url", sqlite_where=text("url_key IS NULL"), postgresql_where=text("url_key IS NULL")),
    sqlite_autoincrement=True,
)

# A reader's tree is the sum of these rows.
visits = Table(
    "visits",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("profile", Text, nullable=False),
    Column("path", Json, nullable=False),
    Column("title", Text, nullable=False),
    Column("url", Text),
    Column("at", Moment, nullable=False),
    Column("disliked", Boolean, nullable=False, server_default=false()),  # "less like this", which is not in the tree
    Index("visits_by_profile", "profile", "at"),
)

muted_sites = Table(
    "muted_sites",
    metadata,
    Column("profile", Text, primary_key=True),
    Column("site", Text, primary_key=True),
    Column("at", Moment, nullable=False),
)
