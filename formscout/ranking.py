"""From all new items to the few that lead a reader's digest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from recognition.interests import Interests, Match
from recognition.interests.terms import topic_terms
from storage.reader.identity import is_telling
from storage.reader.items import Row, read_path
from storage.reader.news import News
from storage.reader.visits import Visit

_POOL = 1000  # items that each query may bring, beyond the digest's length
_SEARCHED_INTERESTS = 5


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
    rows = {row["id"]: row for row in _candidates(news, interests, _POOL + limit)}
    matches = {number: interests.match(read_path(row["path"]), row["title"]) for number, row in rows.items()}
    newest = sorted(rows.values(), key=_age)
    # Sites take turns among equals, so that one busy site does not fill a newcomer's digest.
    turns: Counter[object] = Counter()
    order = {}
    for row in newest:
        standing = -matches[row["id"]].score, *_age(row)[:2]
        turns[standing, row["site"]] += 1
        order[row["id"]] = standing, turns[standing, row["site"]]
    best = _without_repeats(sorted(newest, key=lambda row: order[row["id"]]))
    opened = {(visit.url, visit.title) for visit in visits}
    return [
        _entry(row, matches[row["id"]], (row["url"], row["title"]) in opened, is_new)
        for _, row in zip(range(limit), best, strict=False)
    ]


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


def _without_repeats(rows: list[Row]) -> Iterator[Row]:
    seen: set[object] = set()
    for row in rows:
        scope = None if is_telling(row["title"]) else (row["site"], row["posted"])
        marks = {(row["title_key"], scope), row["url_key"]} - {None}
        if not marks & seen:
            yield row
        seen |= marks


def _entry(row: Row, match: Match, opened: bool, is_new: bool) -> Entry:
    columns = {name: row[name] for name in ("id", "title", "url", "site", "posted", "first_seen")}
    path = read_path(row["path"])
    return Entry(**columns, path=path, score=match.score, interest=match.interest, opened=opened, is_new=is_new)
