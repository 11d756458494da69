"""Random nights of changes, noise, outages and kills, held against a model of the truth."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from random import Random

import pytest

from crawler.download.failures import FetchFailed
from storage.queries.changes import KINDS
from tests.changes.nights import Moved, Nights, box, frame, hidden, offer, page

# No sentence of these is among those that the classifier is fitted on, nor are the last two in its languages.
MESSAGES = [
    "The booking clerk is having his tea.",
    "售票接口连接超时",
    "Huduma imefungwa kwa sasa.",
    "Mae'r system i lawr.",
    "",
]
STAND_INS = [
    *(404, 503, 403, FetchFailed("timeout"), Moved("http://sorry.test/")),
    *("<title>Zzz</title><p>Zzz.</p>", "<b>Fatal error</b>: Uncaught PDOException in /var/www/db.php"),
]
OUR_OUTAGES = [FetchFailed("proxy"), 403, '<title>Guest Wi-Fi</title><a href="/a">Terms</a> <a href="/b">Help</a>']


@dataclass
class Station:
    """One seed. It sells on its own page, through a frame or through a link, or not at all."""

    number: int
    way: str
    version: int | None  # of its own form, or its vendor's number
    path: str = "book"
    has_sold: bool = False
    untold: str | None = None  # the kind of a change that has happened
    nights_untold: int = 0
    was_down: bool = False

    @property
    def seed(self):
        return f"http://group.test/st{self.number}/" if self.way == "branch" else f"http://s{self.number}.test/"

    def pages(self, token, message=None):
        if self.way in ("own", "branch"):
            values = hidden("station", self.number) + hidden("csrf_token", f"{token:032x}")
            body = box(f"/search{self.version};jsessionid={token:032x}", values)
        else:
            body = (frame if self.way == "frame" else offer)(self.at_vendor(self.version))
        body = f"<p>{message or ''}</p>" if self.version is None or message is not None else body
        title = f"Line {self.number}"
        return {self.seed: page(offer(self.seed + self.path), title), self.seed + self.path: page(body, title)}

    def at_vendor(self, vendor):
        return f"http://vendor{vendor}.test/" + (f"embed?station={self.number}" if self.way == "frame" else "")

    def change(self, version):
        if version is None:
            self.untold = "gone"
        elif self.version is None:
            self.untold = "back" if self.has_sold and self.way in ("own", "branch") else "new"
        else:
            self.untold = "changed"
        self.version, self.nights_untold = version, 0
        self.has_sold |= version is not None


def stir(station, random, versions, day):
    """Maybe change the station, and return its pages for tonight. An outage lasts one night."""
    roll, is_calm = random.random(), not (station.untold or station.was_down)
    token = random.getrandbits(128) if day % 4 == 0 else 7
    station.was_down = is_calm and roll < 0.2
    if station.was_down and roll < 0.1:
        return station.pages(token, random.choice(MESSAGES))
    if station.was_down:
        stand_in = random.choice(STAND_INS[station.way == "branch" :])  # beside working branches, a 404 is a loss
        return dict.fromkeys(station.pages(token), stand_in)
    if is_calm and roll < 0.35 and station.version is not None:
        station.change(None)
    elif is_calm and roll < 0.55:
        station.change(next(versions))
    elif is_calm and roll < 0.62 and station.version is not None:
        station.path = f"book{day}"
    return station.pages(token)


def play(database, random, nights_played):
    versions = count(1)
    ways = ["own", "own", "branch", "branch", "frame", "frame", "link", "link"]
    stations = [Station(number, way, None) for number, way in enumerate(ways)]
    for station in random.sample(stations, 6):
        station.change(0)
    steady = {f"http://steady{number}.test/": page(title=f"Steady {number}") for number in range(4)}
    steady |= {"http://sorry.test/": "<p>Zzz.</p>"}
    nights = Nights(database, {}, [*(station.seed for station in stations), *list(steady)[:-1]])
    checked, written = Counter(), []
    for day in range(nights_played):
        if day and random.random() < 0.2:
            nights.web, nights.elsewhere = {}, random.choice(OUR_OUTAGES)
            assert nights.night() == [] and nights.report.failed
        nights.web, nights.elsewhere = dict(steady), 404
        for station in stations:
            nights.web |= stir(station, random, versions, day) if day else station.pages(7)
        for vendor in range(next(versions)):
            for station in (station for station in stations if station.way in ("frame", "link")):
                values = hidden("station", station.number) if station.way == "frame" else ""
                nights.web[station.at_vendor(vendor)] = page(box("/q", values), f"Vendor {vendor}")
        threshold = 0.9999 if day % 7 == 6 and not any(station.untold for station in stations) else None
        days = 1
        while random.random() < 0.3:
            assert nights.night(days, killed_after=random.randrange(40)) == []
            days = 0
        nights.night(days, threshold=threshold)
        events = nights.events()
        assert events[: len(written)] == written, "an event was altered"
        told = [(seed, one.kind) for one in events[len(written) :] if one.kind in KINDS for seed in one.seeds]
        written = events
        for station in stations:
            kinds = [kind for seed, kind in told if seed == station.seed]
            station.nights_untold += 1
            if kinds or (station.untold and station.nights_untold == 2):
                assert kinds == [station.untold], (day, station, told)
                checked[station.untold] += 1
                station.untold = None
        if random.random() < 0.2:
            assert nights.night(days=0) == [], "a second run on one day is no second night"
    assert nights.rows() == nights.rows_answered_one_by_one()
    return checked


@pytest.mark.parametrize(
    ("database_url", "seed"), [("sqlite", 0), ("sqlite", 1), ("postgresql", 0)], indirect=["database_url"]
)
def test_random_nights_tell_no_false_change_and_each_true_one_within_two_nights(database, seed):
    checked = play(database, Random(f"{seed}{database.engine.name}"), nights_played=12)
    assert all(checked[kind] for kind in ("new", "changed", "gone"))
