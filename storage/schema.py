"""The tables of crawls and their results. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
    true,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so neither database is given one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


def _count(name: str) -> Column[Any]:
    return Column(name, Integer, nullable=False, server_default="0")


def _flag(name: str) -> Column[Any]:
    return Column(name, Boolean, nullable=False, server_default=false())


def _standing() -> list[Column[Any]]:
    """Return the columns that results and offers share. See storage.crawl.results.Standing."""
    return [
        Column("status", Text, nullable=False),  # live, unreachable or gone
        Column("first_seen", Moment, nullable=False),
        Column("last_seen", Moment, nullable=False),
        Column("cause", Text),
        Column("said", Text),
        Column("unreachable_since", Moment),
        _count("unreachable_nights"),
        Column("unreachable_on", Date),
        _count("missing_nights"),
        Column("versions", Json),
    ]


# SQLite numbers rows by itself only in a column declared INTEGER, which is 64 bits there.
LongId = BigInteger().with_variant(Integer, "sqlite")
Json = JSON(none_as_null=True)
metadata = MetaData()

seeds = Table(
    "seeds",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("origin", Text, nullable=False),  # user, starter or search
    Column("query", Text),
    _flag("bare"),  # typed without a scheme
    _flag("is_guarded"),  # given through the web pages, so the address guard makes no exception for it
    Column("added_at", Moment, nullable=False),
)

blocked_sites = Table(
    "blocked_sites",
    metadata,
    Column("site", Text, primary_key=True),
    Column("added_at", Moment, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("kind", Text, nullable=False),  # crawl or nightly
    Column("options", Json, nullable=False),
    Column("judged_with", Text, nullable=False),  # the topic's version, the method and the threshold
    Column("started_at", Moment, nullable=False),
    Column("alive_at", Moment, nullable=False),  # long ago and no ended_at: the run was killed
    Column("ended_at", Moment),
    Column("reason", Text),  # why it ended
    Column("error", Text),
    _count("fetches"),
    _count("renders"),
)

run_outcomes = Table(
    "run_outcomes",
    metadata,
    Column("run_id", ForeignKey("runs.id"), primary_key=True),
    Column("outcome", Text, primary_key=True),  # see storage.outcomes
    _count("pages"),
)

# The addresses that a run could not read. Those of old runs are deleted; their counts above stay.
failures = Table(
    "failures",
    metadata,
    Column("id", LongId, primary_key=True),
    Column("run_id", ForeignKey("runs.id"), nullable=False),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("cause", Text, nullable=False),
    UniqueConstraint("run_id", "url", name="failures_by_url"),
)

# The crawl processes that are running, or were killed and not yet noticed.
workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run_id", ForeignKey("runs.id"), nullable=False),
    Column("share", Integer, nullable=False),  # which of the run's partitions it crawls
    Column("alive_at", Moment, nullable=False),
    _count("allowance"),  # fetches of the run's budget that are set aside for it
)

sites = Table(
    "sites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("bucket", Integer, nullable=False),  # a hash of the name, which decides the partition
    Column("priority", Float),  # of its best waiting page; null if it has none
    Column("worker_id", Text),  # the lease
    Column("run_id", Integer),  # the run that the next two describe
    _count("fetches"),
    _flag("closed"),
    _count("renders_paid"),
    _count("renders_wasted"),
    UniqueConstraint("topic", "name", name="sites_by_name"),
    _partial_index("sites_waiting", "topic", "priority", where="priority IS NOT NULL"),
    _partial_index("sites_leased", "worker_id", where="worker_id IS NOT NULL"),
)

hosts = Table(
    "hosts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False),
    Column("name", Text, nullable=False),
    _flag("found"),  # it has shown a form of the topic
    Column("ready_at", Moment),  # not to be asked before
    UniqueConstraint("site_id", "name", name="hosts_by_name"),
)

# The frontier. A page waits while it has a priority; once fetched it has a due date instead.
pages = Table(
    "pages",
    metadata,
    Column("id", LongId, primary_key=True),
    Column("host_id", Integer, nullable=False),
    Column("url", Text, nullable=False),
    Column("kind", Text, nullable=False),  # see storage.frontier.Kind
    Column("priority", Float),
    Column("depth", Integer, nullable=False),
    Column("strays", Integer, nullable=False),  # sites crossed since the last seed or site with a result
    Column("parent_id", LongId),
    Column("anchor", Text, nullable=False),
    Column("prior", Float, nullable=False),  # the link's log-odds before any learning
    Column("words", Text, nullable=False),  # what the link model learns from
    Column("chain", Text),  # the URLs that redirected here, separated by spaces
    _count("duty"),  # see storage.crawl.links.Duty
    _flag("is_offer"),  # an operator frames it, or offers the topic there on another host. It is never skipped
    _flag("is_frame"),
    Column("outcome", Text),
    Column("redirect", Text),
    Column("matched", Boolean),
    Column("fetched_at", Moment),
    Column("due_at", Moment),
    Column("interval_days", Float),
    Column("digest", BigInteger),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("judged_with", Text),
    Column("controls_checksum", BigInteger),  # tells a form that is new from one that is newly recognised
    UniqueConstraint("host_id", "url", name="pages_by_url"),
    _partial_index("pages_waiting", "host_id", "priority", where="priority IS NOT NULL"),
    _partial_index("pages_due", "due_at", where="due_at IS NOT NULL"),
)

link_weights = Table(
    "link_weights",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("word", Text, primary_key=True),
    Column("weight", Float, nullable=False),
)

results = Table(
    "results",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("score", Float, nullable=False),
    Column("mode", Text),
    Column("language", Text),
    Column("fetches", Integer),  # how many its run had made when it was found
    Column("purpose", Text),  # see recognition.verdict.Purpose
    *_standing(),
    _flag("rejected"),  # marked wrong in review: never listed or reported
    _flag("rendered"),  # only a browser sees it
    Column("action", Text),
    Column("method", Text),
    Column("query", Text),  # the search that led to it
    Column("fields", Json, nullable=False),
    Column("evidence", Json, nullable=False),
    Column("template", Text),
    Column("tree", Json, nullable=False),  # [tag, parent's place], breadth-first
    Column("path", Json, nullable=False),  # {url, anchor} for each step from the seed
    Column("search_text", Text, nullable=False, server_default=""),  # see storage.text.folding
    Column("description", Json),  # how to fill it in and send it; null until a crawl has described it
    Column("signature", Json, nullable=False, server_default="{}"),  # as it was last told
    Column("settled", Boolean, nullable=False, server_default=true()),  # false until its first event is written
    Index("results_by_site", "topic", "site"),
    # All that a list filters, counts or sorts by, so that it reads only the rows that it shows. PostgreSQL must look
    # up every row that was lately written anyway, so there the table itself is kept narrow (see migration 0006).
    Index(
        "results_listed",
        *("status", "mode", "language", "topic", "rejected", "id"),
        *("score", "first_seen", "last_seen", "site", "search_text"),
        info={"only_on": "sqlite"},
    ),
    # The same in the usual order, so that a list can stop at the end of its page.
    Index(
        "results_ranked",
        *("score", "id", "rejected", "status", "mode", "language", "topic"),
        *("first_seen", "last_seen", "site", "search_text"),
        info={"only_on": "sqlite"},
    ),
    Index("results_by_score", "score", "id", info={"only_on": "postgresql"}).ddl_if("postgresql"),
    _partial_index("results_rejected", "id", where="rejected"),
    sqlite_autoincrement=True,  # an id is never given twice
)

# What each page showed when it was last visited. See storage.crawl.observations.Observation.
observations = Table(
    "observations",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("is_pending", Boolean, primary_key=True),  # its run has not been settled
    Column("outcome", Text, nullable=False),
    Column("checked_at", Moment, nullable=False),
    Column("why", Text),
    Column("redirect", Text),
    Column("judged_with", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("digest", BigInteger),
    Column("controls", BigInteger),
    _flag("rendered"),
    _flag("is_whole"),
    _flag("is_bare"),
    _flag("is_off_topic"),
    Column("referrer", Text),
    Column("fetches", Integer),
    Column("earlier", Json),
    Column("findings", Json),  # its forms, leads and signs
    Column("details", Json),  # the columns of a result, for each form
    Column("site", Text, nullable=False, server_default=""),
    Index("observations_by_site", "topic", "site", "is_pending"),
    _partial_index("observations_by_redirect", "redirect", where="redirect IS NOT NULL"),
)

# A seed's ways to a result or to sell. See storage.crawl.offers.Offer.
offers = Table(
    "offers",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("seed", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("result_id", ForeignKey("results.id", ondelete="CASCADE")),
    Column("channel", Text),
    Column("vendor", Text),
    Column("relation", Text, nullable=False),  # own, frame, link, script or action
    Column("page", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("route", Json, nullable=False),
    Column("approach", Json, nullable=False),
    Column("quote", Text, nullable=False),
    Column("chance", Float, nullable=False),
    _flag("is_told"),
    _flag("is_news"),
    *_standing(),
    Index("offers_by_result", "result_id"),
)

# The changes, and each result's history. Only turns are recorded, so that it does not grow with the nights.
# A row is written once, and never altered.
events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("result_id", ForeignKey("results.id")),  # null if it is about how a seed sells, and about no form
    Column("site", Text),  # only then
    Column("run_id", ForeignKey("runs.id")),  # null if saved outside a crawl
    # new, changed, gone and back are the changes; recognised, moved, unreachable and reachable are history only.
    Column("kind", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("url", Text, nullable=False),
    Column("detail", Text),  # the code and facts in English
    Column("fetches", Integer),  # how many the run had made by then
    Column("code", Text, nullable=False, server_default=""),  # see storage.events
    Column("facts", Json, nullable=False, server_default="{}"),
    Column("seeds", Json, nullable=False, server_default="[]"),
    Index("events_by_result", "result_id"),
    Index("events_by_run", "run_id"),
    Index("events_by_time", "at"),
    Index("events_counted", "run_id", "kind", "fetches", "result_id"),
    sqlite_autoincrement=True,
)

# Pages that scored near the threshold, on either side, and what a person said of them.
reviews = Table(
    "reviews",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("score", Float, nullable=False),
    Column("threshold", Float, nullable=False),
    Column("seen_at", Moment, nullable=False),
    Column("has_form", Boolean),  # the mark; null until there is one
    Column("marked_at", Moment),
    Column("html", LargeBinary, nullable=False),  # UTF-8, compressed with zlib
    Column("signature", Json, nullable=False, server_default="{}"),  # finds the form in the page
    Column("result_id", ForeignKey("results.id", ondelete="SET NULL")),  # once the form is known to be that result
    UniqueConstraint("topic", "url", "fingerprint", name="reviews_by_form"),
    Index("reviews_by_result", "result_id"),
)
