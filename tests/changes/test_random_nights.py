"""Random nights of changes, noise, outages and kills, held against a model of the truth."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from random import Random

import pytest

from storage.queries.changes import KINDS
from tests.changes.nights import Moved, Nights, box, frame, hidden, offer, page

STAND_INS = [
    503,
    403,
    "<title>Hosting</title><p>Zzz.</p>",
    "<b>Fatal error</b>: Uncaught PDOException in /var/www/db.php",
    page("<p>Online booking is temporarily unavailable.</p>"),
    Moved("http://sorry.test/"),
]


@dataclass
class Station:
    """One seed. It sells on its own page, through a frame or through a link, or not at all."""

    number: int
    way: str
    version: int | None  # of its own form, or its vendor's number
    path: str = "book"

    def __post_init__(self):
        self.told = self.version
        self.seen = {}  # each version's last day
        self.held = None, set()  # a version that was seen before, and the days on which it has now been seen
        self.may_return = False
        self.has_sold = self.version is not None

    @property
    def seed(self):
        return f"http://group.test/st{self.number}/" if self.way == "branch" else f"http://s{self.number}.test/"

    def pages(self, token):
        if self.way in ("own", "branch"):
            values = hidden("station", self.number) + hidden("csrf_token", f"{token:032x}")
            body = box(f"/search{self.version};jsessionid={token:032x}", values)
        else:
            body = (frame if self.way == "frame" else offer)(self.at_vendor(self.version))
        selling = page() if self.version is None else page(body)
        return {self.seed: page(offer(self.seed + self.path)), self.seed + self.path: selling}

    def at_vendor(self, vendor):
        return f"http://vendor{vendor}.test/" + (f"embed?station={self.number}" if self.way == "frame" else "")

    def expect(self, day):
        """Return the kind of change that a night which sees the station must tell, if any."""
        if self.version == self.told:
            self.held = None, set()
            return None
        is_known = self.version in self.seen and (self.version is not None or self.has_sold)
        days = {day} | (self.held[1] if self.held[0] == self.version else set())
        self.seen[self.version], self.held = day, (self.version, days)
        if is_known and len(days) < 3 and not (self.told is None and self.may_return):
            return None
        was, self.told, self.held = self.told, self.version, (None, set())
        self.may_return = self.version is None and not is_known
        if self.has_sold:
            self.seen[was] = day
        kind = "gone" if self.version is None else "changed" if was is not None else "back" if self.has_sold else "new"
        self.has_sold = True
        return kind


def play(database, random, nights_played):
    versions = count(1)
    ways = ["own", "own", "branch", "branch", "frame", "frame", "link", "link"]
    stations = [Station(number, way, random.choice([0, 0, 0, None])) for number, way in enumerate(ways)]
    nights = Nights(database, {}, [station.seed for station in stations])
    past = {station.number: [station.version] for station in stations}
    checked, written = Counter(), []
    for day in range(nights_played):
        down = set()
        for station in stations if day else ():
            roll = random.random()
            if roll < 0.12:
                down.add(station.number)
            elif roll < 0.24:
                station.version = None
            elif roll < 0.36 and station.told is not None:
                station.version = next(versions)
            elif roll < 0.5:
                station.version = random.choice([0, *past[station.number][-2:]])
            elif roll < 0.56 and station.version is not None and station.version == station.told:
                station.path = f"book{day}"
            past[station.number].append(station.version)
        nights.web.clear()
        nights.web["http://sorry.test/"] = "<p>Zzz.</p>"
        for station in stations:
            pages = station.pages(random.getrandbits(128) if day % 4 == 0 else 7)
            stand_in = random.choice(STAND_INS)
            nights.web |= dict.fromkeys(pages, stand_in) if station.number in down else pages
            for vendor in {0, *past[station.number]} - {None} if station.way in ("frame", "link") else ():
                values = hidden("station", station.number) if station.way == "frame" else ""
                nights.web[station.at_vendor(vendor)] = page(box("/q", values), f"Vendor {vendor}")
        threshold = 0.9999 if day % 7 == 6 and all(one.version == one.told for one in stations) else None
        days = 1
        while random.random() < 0.3:
            assert nights.night(days, killed_after=random.randrange(25), shuffle=random.shuffle) == []
            days = 0
        nights.night(days, threshold=threshold, shuffle=random.shuffle)
        events = nights.events()
        assert events[: len(written)] == written, "an event was altered"
        told = [(seed, one.kind) for one in events[len(written) :] if one.kind in KINDS for seed in one.seeds]
        written = events
        for station in stations:
            kinds = {kind for seed, kind in told if seed == station.seed}
            if day == 0:
                expected = None if station.version is None else "new"
            else:
                expected = None if station.number in down else station.expect(day)
            if station.way in ("frame", "link") and expected:
                # A vendor's form that nobody offered before is new as well, and a return may be to another vendor.
                kinds = {expected} if expected in ("back", "new") and kinds in ({"new"}, {"back"}) else kinds
                kinds -= {"new"} if expected == "changed" else set()
            assert kinds == {expected} - {None}, (day, station, told)
            checked[expected] += 1
        if random.random() < 0.2:
            assert nights.night(days=0) == [], "a second run on one day is no second night"
    return checked


@pytest.mark.parametrize("seed", range(2))
def test_random_nights_tell_every_change_and_no_other(database, seed):
    checked = play(database, Random(f"{seed}{database.engine.name}"), nights_played=14)
    assert all(checked[kind] for kind in ("new", "changed", "gone", None))
