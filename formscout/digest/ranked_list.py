"""A reader's digest, a page at a time. The command, the web page, the API, the feed and the notification read it."""

from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple, Self

from formscout.digest.stories import MAX_DIGEST, Reader, Story, gather, rank
from formscout.inputs.filters import select_results
from recognition.errors import InputError
from storage.database import Database
from storage.queries.changes import last_starts
from storage.queries.paging import BadCursor, Window
from storage.reader.history import DEFAULT_PROFILE, History
from storage.reader.news import News
from storage.reader.posts import read_path
from storage.schema import now

UNREAD_STAY = timedelta(days=7)
_OPENED_STAY = timedelta(days=1)  # at most: the next night clears them sooner
_ONE_NIGHT = timedelta(hours=12)
_EPOCH, _TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)


@dataclass(frozen=True)
class Entry:
    """A row of the digest."""

    id: int
    title: str
    url: str
    site: str
    path: tuple[str, ...]  # its topics on the page, from the root down
    posted: date | None  # as the page gives it
    first_seen: datetime
    score: float
    interest: tuple[str, ...]  # the branch of the reader's tree that chose it; empty if it is here for being recent
    opened: bool
    is_new: bool  # found in the last night
    also_on: tuple[str, ...]  # the other sites that posted it


@dataclass(frozen=True)
class DigestFilter:
    """Whose digest it is, and which items it is made of."""

    profile: str = DEFAULT_PROFILE
    since: datetime | None = None  # None: the unread items of the last week, and those opened since the last night
    topic: str | None = None
    site: str | None = None  # shown even if it is muted


@dataclass
class DigestPage:
    """Some rows of a digest, and the way to the others."""

    entries: list[Entry]
    cursor: str  # the `after` that shows this page again, in the same order
    previous: str | None  # the `before` of the page before
    next: str | None  # the `after` of the next
    total: int  # on all pages
    is_outdated: bool  # a night has passed since the first page was ranked
    muted: list[str]  # the reader's muted sites
    # The entries that the reader has hidden since the first page was ranked. They keep their place, for an undo.
    hidden: dict[int, str] = field(default_factory=dict)  # id -> "disliked" or "muted"

    @property
    def shown(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.id not in self.hidden]


class _Cursor(NamedTuple):
    """A place in the list as it was ranked at one moment. Opening an item changes the ranking, but not that list."""

    offset: int
    start: datetime  # of the period
    night: datetime  # when the last night began
    ranked_at: datetime

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            offset, *ticks = map(int, text.split("_"))
            start, night, ranked_at = (_EPOCH + count * _TICK for count in ticks)
        except (ValueError, OverflowError):
            raise BadCursor from None
        if offset < 0 or ranked_at < _EPOCH:
            raise BadCursor
        return cls(offset, start, night, ranked_at)

    def at(self, offset: int) -> str:
        ticks = [(moment - _EPOCH) // _TICK for moment in (self.start, self.night, self.ranked_at)]
        return "_".join(map(str, [offset, *ticks]))


def digest(
    database: Database,
    profile: str = DEFAULT_PROFILE,
    limit: int = 10,
    since: datetime | None = None,
    topic: str | None = None,
    site: str | None = None,
) -> list[Entry]:
    """Return the reader's best items."""
    if not 1 <= limit <= MAX_DIGEST:
        raise InputError(f"a digest has from 1 to {MAX_DIGEST} items, not {limit}")
    return digest_page(database, DigestFilter(profile, since, topic, site), Window(limit)).shown


def digest_page(database: Database, wanted: DigestFilter, window: Window) -> DigestPage:
    night = _last_night(database, wanted.topic)
    cursor = _Cursor(0, wanted.since or now() - UNREAD_STAY, night, now())
    if given := window.before or window.after:
        cursor = _Cursor.parse(given)
    reader = Reader.of(History(database, wanted.profile))
    muted = list(reader.muted)
    if wanted.site:
        reader = replace(reader, muted={})
    then = reader.as_of(cursor.ranked_at)
    with database.read() as connection:
        news = News(connection, cursor.start, cursor.ranked_at, wanted.topic, wanted.site, then.muted)
        stories = gather(news, then, cursor.night)
    if not wanted.since:
        cleared = max(cursor.ranked_at - _OPENED_STAY, cursor.night)
        stories = [story for story in stories if (then.marked_at(story, disliked=False) or cleared) >= cleared]
    stories = rank(stories, then)
    first, last = cursor.offset, cursor.offset + window.limit
    if window.before:
        first, last = max(cursor.offset - window.limit, 0), cursor.offset
    page = DigestPage(
        entries=[_entry(story, then, reader) for story in stories[first:last]],
        cursor=cursor.at(first),
        previous=cursor.at(first) if first else None,
        next=cursor.at(last) if last < len(stories) else None,
        total=len(stories),
        is_outdated=night > cursor.ranked_at,
        muted=muted,
    )
    for story in stories[first:last]:
        if story.row["site"] in reader.muted:
            page.hidden[story.row["id"]] = "muted"
        elif reader.marked_at(story, disliked=True):
            page.hidden[story.row["id"]] = "disliked"
    return page


def typed_site(text: str) -> str:
    """Return the site of a domain, host or URL, as the results name it."""
    site = select_results(site=text).site
    if not site:
        raise InputError("name a site, such as example.com")
    return site


def _last_night(database: Database, topic: str | None) -> datetime:
    """Return when the last night began. Topics run one after another, so it is the first of their recent starts."""
    starts = last_starts(database, topic).values()
    return min((start for start in starts if start > max(starts) - _ONE_NIGHT), default=_EPOCH)


def _entry(story: Story, then: Reader, reader: Reader) -> Entry:
    row, path = story.row, read_path(story.row["path"])
    return Entry(
        **{name: row[name] for name in ("id", "title", "url", "site", "posted", "first_seen")},
        path=path,
        score=story.score,
        interest=then.interests.match(path, row["title"]).interest if story.score > 0 else (),
        opened=reader.marked_at(story, disliked=False) is not None,
        is_new=story.is_new,
        also_on=tuple(sorted({copy["site"] for copy in story.rows} - {row["site"]})),
    )
