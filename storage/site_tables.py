"""The tables behind `formscout sites`. A change here needs a migration."""

from enum import StrEnum

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text, text

from storage.schema import Json, Moment, metadata, offers

LAST_PLACE = 2**31 - 1  # of a seed that is in no sheet


class SiteVerdict(StrEnum):
    """Of a row's several addresses, the one whose verdict is first here speaks for it."""

    FOUND = "found"
    UNFINISHED = "unfinished"
    NONE = "none"
    UNREACHABLE = "unreachable"
    NO_ADDRESS = "no_address"


# Every file that seeds were read from. No output may take the place of one.
seed_files = Table("seed_files", metadata, Column("path", Text, primary_key=True))

sheets = Table(
    "sheets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("path", Text, nullable=False),  # empty once another sheet was saved under it
    Column("headings", Json, nullable=False),  # by worksheet
    Column("chosen", Json),  # the columns of addresses, if the user named them
    Column("checksum", Text, nullable=False),
    sqlite_autoincrement=True,
)

# One for each row of a sheet, and for each seed that is in none.
site_rows = Table(
    "site_rows",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("origin", Text, nullable=False),  # as in `seeds`
    Column("place", Integer, nullable=False),  # its sheet's id, or LAST_PLACE. Within a place, ids give the order
    Column("verdict", Text, nullable=False),
    Column("reason", Text),
    Column("stale", Boolean, nullable=False),  # its verdict has yet to be worked out
    Column("search_text", Text, nullable=False),  # see storage.text.folding
    Column("seed", Text),  # the one of its `seeds` that the verdict is about
    Column("evidence", Text),
    Column("checked_at", Moment),
    Column("sells", Text),  # by the correction, if there is one. Null for a topic that sells nothing
    Column("channels", Json, nullable=False, server_default="[]"),
    Column("check", Text),
    Column("correction", Json),
    Column("worksheet", Text),
    Column("line", Integer),
    Column("name", Text),  # the cell that names the site
    Column("seeds", Json, nullable=False),
    Column("cells", Json, nullable=False),  # by heading
    Column("links", Json),  # by heading, the hyperlinks of the cells that show no address themselves
    Column("numbers", Json),  # by heading, a workbook's value and number format. Null if the file had no types
    Index("site_rows_in_order", "place", "id"),
    Index("site_rows_counted", "verdict", "reason", "sells", "check", "place", "origin", "topic"),
    Index("site_rows_stale", "topic", sqlite_where=text("stale"), postgresql_where=text("stale")),
)

# `site_rows.seeds` again, for joins.
row_seeds = Table(
    "row_seeds",
    metadata,
    Column("row_id", ForeignKey("site_rows.id", ondelete="CASCADE"), primary_key=True),
    Column("seed", Text, primary_key=True),
    Column("topic", Text, nullable=False),
    Index("row_seeds_by_seed", "topic", "seed", "row_id"),
)

ROW_OFFERS = row_seeds.join(offers, (offers.c.topic == row_seeds.c.topic) & (offers.c.seed == row_seeds.c.seed))

# A person's word on how a row sells. It outlasts the row, which is made anew when its sheet is edited.
corrections = Table(
    "corrections",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("seed", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("sells", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("basis", Text, nullable=False),
    Column("is_seed_unique", Boolean, nullable=False),
    Column("is_name_unique", Boolean, nullable=False),
)
