"""From all the items of a period to a reader's ranked list."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, Self

from recognition.interests.dislikes import Dislikes
from recognition.interests.interest_tree import Interests
from recognition.interests.terms import is_disruption, terms_in
from storage.reader.history import History, ItemVisit
from storage.reader.news import News
from storage.reader.posts import Row, is_telling, read_path

MAX_DIGEST = 1000
_POOL = MAX_DIGEST + 200  # items that each query may bring; the same for every length, so that all lengths agree
_SEARCHED_INTERESTS = 5
# A newly found site brings its whole archive, which is new to the crawl but is no news.
_STALE, _STALE_WEIGHT = timedelta(days=60), 0.25
_URGENT = 0.1  # a new cancellation leads the items that score less: those that match no topic of the reader's
_FEWEST_TITLES_FOR_A_NAME, _NAME_SHARE = 3, 0.75


@dataclass
class Reader:
    """A history as it stood at one moment, and what follows from it for each item."""

    visits: Sequence[ItemVisit]  # oldest first, with the dislikes among them
    muted: dict[str, datetime]  # when each site was muted

    @classmethod
    def of(cls, history: History) -> Self:
        return cls(history.visits(), history.muted())

    def as_of(self, moment: datetime) -> "Reader":
        """Return the reader as they were at that moment."""
        visits = [visit for visit in self.visits if visit.at <= moment]
        return Reader(visits, {site: at for site, at in self.muted.items() if at <= moment})

    @cached_property
    def interests(self) -> Interests:
        interests = Interests()
        for visit in self.visits:
            if not visit.disliked:
                interests.visit(visit.path, visit.title, visit.at)
        return interests

    @cached_property
    def dislikes(self) -> Dislikes:
        disliked = [(visit.path, visit.title) for visit in self.visits if visit.disliked]
        return Dislikes(disliked, (visit.path for visit in self.visits if not visit.disliked))

    def marked_at(self, story: "Story", disliked: bool) -> datetime | None:
        """Return when the reader last opened, or else turned down, any copy of the story."""
        times = [self._marked_at(item, disliked) for item in story.rows]
        return max(filter(None, times), default=None)

    def _marked_at(self, item: Row, disliked: bool) -> datetime | None:
        at = self._last_marks.get((item["url"], item["title"], disliked))
        # A banner that comes back has the words and the address that it had last time.
        if at and not item["url_key"] and at < item["first_seen"]:
            return None
        return at

    @cached_property
    def _last_marks(self) -> dict[tuple[str | None, str, bool], datetime]:
        return {(visit.url, visit.title, visit.disliked): visit.at for visit in self.visits}


@dataclass
class Story:
    """One notice, with its copies on other sites."""

    rows: list[Row]  # the first stands for all
    is_new: bool = False  # found in the last night
    score: float = 0

    @property
    def row(self) -> Row:
        return self.rows[0]

    @property
    def day(self) -> date:
        seen: date = self.row["first_seen"].date()
        return min(self.row["posted"] or seen, seen)

    @property
    def is_stale(self) -> bool:
        return bool(self.row["first_seen"].date() - self.day > _STALE)

    @property
    def is_urgent(self) -> bool:
        return self.is_new and not self.is_stale and is_disruption(self.row["title"])


def gather(news: News, reader: Reader, night: datetime) -> list[Story]:
    """Return the stories that are worth scoring, oldest first. `night` is when the last one began."""
    rows = {row["id"]: row for row in _candidates(news, reader.interests)}
    stories: dict[Hashable, Story] = {}
    for _, row in sorted(rows.items()):
        stories.setdefault(_story_key(row), Story([], row["first_seen"] >= night)).rows.append(row)
    return [story for story in stories.values() if not reader.marked_at(story, disliked=True)]


def rank(stories: list[Story], reader: Reader) -> list[Story]:
    """Score and sort: unread before opened, then by score, then urgent ones, notices and the newest first."""
    has_dislikes = any(visit.disliked for visit in reader.visits)
    names = _site_names(story.row for story in stories) if has_dislikes else {}
    turns: Counter[Hashable] = Counter()
    places: dict[int, tuple[Any, ...]] = {}
    for story in stories:
        row = story.row
        story.score = _score(story, reader, names.get(row["site"], frozenset()))
        is_opened = reader.marked_at(story, disliked=False) is not None
        age = -story.day.toordinal(), not story.is_new
        weight = max(story.score, _URGENT) if story.is_urgent and story.score >= 0 else story.score
        standing = is_opened, -weight, not story.is_urgent, not row["notice"], *age
        # Sites take turns among equals, so that one busy site does not fill a newcomer's digest.
        turns[standing, row["site"]] += 1
        places[row["id"]] = *standing, turns[standing, row["site"]]
    return sorted(stories, key=lambda story: places[story.row["id"]])[:MAX_DIGEST]


def _score(story: Story, reader: Reader, site_name: frozenset[str]) -> float:
    path, title = read_path(story.row["path"]), story.row["title"]
    score = reader.interests.score(path, title) if reader.visits else 0.0
    if story.is_stale:
        score *= _STALE_WEIGHT
    unwanted = reader.dislikes.likeness(path, title, site_name)
    return round(score * (1 - unwanted) - unwanted, 6)


def _story_key(row: Row) -> Hashable:
    """Return what the copies of a notice share. Two sites that say "all buses cancelled" each mean their own."""
    if row["url_key"] and is_telling(row["title"]) and not is_disruption(row["title"]):
        return row["title_key"], row["run_id"] or row["first_seen"].date()
    return row["title_key"], row["site"], row["posted"]


def _site_names(rows: Iterable[Row]) -> dict[str, frozenset[str]]:
    """Return the terms that each site puts into nearly all of its titles."""
    titles = defaultdict(list)
    for row in rows:
        titles[row["site"]].append(terms_in(row["title"]))
    names = {}
    for site, own in titles.items():
        least = max(_FEWEST_TITLES_FOR_A_NAME, _NAME_SHARE * len(own))
        counts = Counter(term for terms in own for term in terms)
        names[site] = frozenset(term for term, count in counts.items() if count >= least)
    return names


def _candidates(news: News, interests: Interests) -> Iterator[Row]:
    """Yield every item if they are few. Else the newest, those on the best paths, and those that name an interest."""
    newest = news.newest(_POOL)
    yield from newest
    if len(newest) < _POOL or not interests.tree.frequency:
        return
    counts = news.path_counts()
    scores = {path: interests.score(read_path(path)) for path in sorted(counts)}
    paths, room = [], _POOL
    for path in sorted(filter(scores.get, scores), key=scores.__getitem__, reverse=True):
        if counts[path] > room:
            yield from news.under([path], _POOL)
            break
        paths.append(path)
        room -= counts[path]
    yield from news.under(paths, _POOL)
    phrases = [sorted(terms)[:8] for terms in interests.favourites(_SEARCHED_INTERESTS) if terms]
    if phrases:
        yield from news.mentioning(phrases, _POOL)
