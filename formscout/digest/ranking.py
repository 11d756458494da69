"""From all new items to the few that lead a reader's digest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice

from recognition.interests import Interests
from recognition.interests.terms import topic_terms
from storage.reader.identity import is_telling
from storage.reader.items import Row, read_path
from storage.reader.news import News
from storage.reader.visits import Visit

_POOL = 400  # items that each query may bring, beyond the digest's length
_SEARCHED_INTERESTS = 5
# A newly found site brings its whole archive, which is new to the crawl but is no news.
_STALE, _STALE_WEIGHT = timedelta(days=60), 0.25


@dataclass(frozen=True)
class Entry:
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
    is_new: bool  # false for the earlier notices that a newcomer gets after a quiet night


def rank(news: News, interests: Interests, visits: Sequence[Visit], limit: int, is_new: bool = True) -> list[Entry]:
    """Unread before opened, then by score, then notices before other items, the newest first."""
    rows = sorted({row["id"]: row for row in _candidates(news, interests, _POOL + limit)}.values(), key=_age)
    opened = {(visit.url, visit.title) for visit in visits}
    turns: Counter[object] = Counter()
    ranked = []
    for row in rows:
        entry = _entry(row, interests, (row["url"], row["title"]) in opened, is_new)
        standing = entry.opened, -entry.score, *_age(row)[:2]
        # Sites take turns among equals, so that one busy site does not fill a newcomer's digest.
        turns[standing, entry.site] += 1
        ranked.append(((standing, turns[standing, entry.site]), row, entry))
    ranked.sort(key=lambda placed: placed[0])
    return list(islice(_without_repeats((row, entry) for _, row, entry in ranked), limit))


def _candidates(news: News, interests: Interests, pool: int) -> Iterator[Row]:
    """Every new item if they are few. Else the newest, those on the best paths, and those that name an interest."""
    newest = news.newest(pool)
    yield from newest
    if len(newest) < pool or not interests.tree.frequency:
        return
    counts = news.path_counts()
    scores = {path: score for path in counts if (score := interests.score(read_path(path)))}
    paths, room = [], pool
    for path in sorted(scores, key=scores.__getitem__, reverse=True):
        if counts[path] > room:
            yield from news.under([path], pool)
            break
        paths.append(path)
        room -= counts[path]
    yield from news.under(paths, pool)
    favourites = interests.favourites(_SEARCHED_INTERESTS)
    if phrases := [sorted(terms)[:8] for node in favourites if (terms := topic_terms(*node.path[:-3:-1]))]:
        yield from news.mentioning(phrases, pool)


def _age(row: Row) -> tuple[bool, int, int]:
    seen = row["first_seen"].date()
    return not row["notice"], -min(row["posted"] or seen, seen).toordinal(), row["id"]


def _without_repeats(ranked: Iterable[tuple[Row, Entry]]) -> Iterator[Entry]:
    seen: set[object] = set()
    for row, entry in ranked:
        scope = None if is_telling(entry.title) else (entry.site, entry.posted)
        marks = {(row["title_key"], scope), row["url_key"]} - {None}
        if not marks & seen:
            yield entry
        seen |= marks


def _entry(row: Row, interests: Interests, opened: bool, is_new: bool) -> Entry:
    columns = {name: row[name] for name in ("id", "title", "url", "site", "posted", "first_seen")}
    path = read_path(row["path"])
    score, interest = interests.match(path, row["title"])
    if row["posted"] and row["first_seen"].date() - row["posted"] > _STALE:
        score *= _STALE_WEIGHT
    return Entry(**columns, path=path, score=round(score, 6), interest=interest, opened=opened, is_new=is_new)
