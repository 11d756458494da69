"""Topics whose results are pages: learning one, the built-in one, and their results from night to night."""

from itertools import count
from random import Random

import pytest

from crawler.options import CrawlOptions
from formscout import recognise
from recognition.errors import InputError
from recognition.topics.folder import load_topic
from storage import reviews
from tests.changes import nights
from tests.changes.nights import Moved, Nights, offer, page
from tests.learning.lessons import TRADES, framed, save
from tests.recognition.pages import short_pages

FILLER = "our town valley team year people service today river market open new local friendly growing with and the"
TENDER = "Sealed bids are invited. The deadline for offers is stated in the contract documents. 招标公告 投标截止"
STORY = "We celebrated with staff and families. The mayor thanked everyone for a wonderful day. 庆祝活动 圆满结束"
SITE, TIMES = "http://valley.test/", "http://valley.test/times"


def article(words, number):
    chance = Random(number)
    text = chance.sample(words.split(), 12) + chance.sample(FILLER.split(), 9)
    return framed(f"<p>{' '.join(text)}</p>", f"{TRADES[number % 12]} {text[0]}")


def timetable(first=6, title="Bus timetable"):
    rows = "".join(f"<tr><td>{hour}:10<td>{hour}:55" for hour in range(first, first + 5))
    return page(f"<h1>{title}</h1><table><tr><th>Departs<th>Arrives{rows}</table>", title)


@pytest.fixture
def tenders(tmp_path):
    save(tmp_path / "yes", [article(TENDER, number) for number in range(12)])
    save(tmp_path / "no", [article(STORY, number) for number in range(20, 44)])
    return "learn", "tenders", "--pages", "--examples", "yes", "--counter-examples", "no"


def test_a_kind_of_page_is_learned_explained_and_moved(topic, tenders, formscout, tmp_path):
    assert "12 of 12 examples were found" in topic(*tenders)
    topic("export", "tenders")
    topic("import", "tenders.zip", "--name", "bids")
    assert [recognise(article(words, 99), "bids").match for words in (TENDER, STORY)] == [True, False]
    assert not recognise(page("<h1>Welcome</h1><p>A family firm since 1950.</p>", "Home"), "bids").match
    (tmp_path / "labels.csv").write_text("yes/0.html,bids\nno/0.html,other")
    assert formscout("evaluate", "labels.csv", "--topic", "bids", "--no-plot").stdout.split()[-6:-3] == ["1.000"] * 3
    assert "such pages" in topic("show", "bids")
    assert "in the page's" in formscout("classify", "--topic", "bids", "--explain", "yes/0.html").stdout


def test_what_cannot_teach_a_kind_of_page_is_refused(topic, tenders, tmp_path):
    with pytest.raises(InputError, match="--counter-examples"):
        topic(*tenders[:5])
    with pytest.raises(InputError, match="both an example and a counter-example"):
        topic(*tenders[:6], "yes")
    with pytest.raises(InputError, match="has none"):
        topic(*tenders, "--form", "bid")
    assert not (tmp_path / "home/topics").exists()


def test_marks_mend_a_topic_of_pages(topic, sqlite):
    wrong = [timetable(first, "Model railway club: departures") for first in (5, 7, 9)]
    for number, html in zip(count(1), wrong[:2]):
        form = recognise(html, "timetables").forms[0]
        doubt = reviews.Doubt(f"{number}.test", form.fingerprint, SITE, "", form.score, 0.5, html, form.signature)
        with sqlite.write() as connection:
            reviews.keep_doubt(connection, "timetables", doubt)
        reviews.set_mark(sqlite, number, False)
    topic("learn", "timetables", "--from-reviews")
    assert [recognise(html, "timetables").match for html in (wrong[2], timetable())] == [False, True]


def test_the_written_timetables_are_told_from_their_look_alikes():
    right = [recognise(html, "timetables").match == (label == "yes") for label, html in short_pages("timetables")]
    assert sum(right) >= 0.85 * len(right)


def test_only_ticketing_sells():
    assert [load_topic(name).sells for name in ("ticketing", "hotels", "timetables")] == [True, False, False]


@pytest.fixture
def watch(sqlite, monkeypatch):
    """A site with one timetable, after its first night."""
    monkeypatch.setattr(nights, "CrawlOptions", lambda **options: CrawlOptions(topic="timetables", **options))
    watching = Nights(sqlite, {SITE: page(offer(TIMES, "Timetable")), TIMES: timetable()}, [SITE])
    watching.night()
    assert watching.statuses() == {TIMES: "live"}
    return watching


def codes(told):
    return [event[:2] for event in told]


def test_a_page_stays_one_result_whatever_its_text_becomes(watch):
    watch.web[TIMES] = timetable(12, "Winter ferry schedule") + "<form><input name=q></form>"
    assert watch.night() == watch.night() == []
    assert watch.statuses() == {TIMES: "live"}


def test_a_like_page_of_the_site_is_another_result_and_no_successor(watch):
    other = f"{SITE}night"
    watch.web |= {
        SITE: page(offer(TIMES, "Timetable") + offer(other, "Night timetable")),
        other: timetable(),
        TIMES: 404,
    }
    told = watch.night() + watch.night()
    assert watch.statuses() == {TIMES: "gone", other: "live"}
    assert sorted(url for _, url in codes(told)) == [other, TIMES]


@pytest.mark.parametrize("address", ["https://www.valley.test/times/", f"{SITE}travel/when"])
def test_a_page_is_followed_through_a_redirect(watch, address):
    watch.web |= {TIMES: Moved(address), address: timetable(8)}
    told = watch.night() + watch.night()
    assert watch.statuses() == {address: "live"}
    assert {code for code, _ in codes(told)} <= {"moved"}


def test_two_spellings_of_an_address_are_one_result(watch):
    twin = "https://www.valley.test/times/index.html"
    watch.web |= {SITE: page(offer(TIMES, "Timetable") + offer(twin, "Bus times")), twin: timetable(7)}
    assert watch.night() == watch.night() == []
    assert twin in watch.asked
    assert watch.statuses() == {TIMES: "live"}


@pytest.mark.parametrize("threshold", [None, 0.9999])
def test_a_page_goes_and_returns_under_one_judgement_and_a_new_one_is_no_change(watch, threshold):
    for first in (7, 8, 9):
        watch.web[TIMES] = timetable(first)
        assert watch.night(threshold=threshold) == []
    assert watch.statuses() == {TIMES: "live"}
    watch.web[TIMES] = page("<h1>Our story</h1><p>We have served the valley for seventy years.</p>")
    assert watch.night(threshold=threshold) == []
    assert codes(watch.night(threshold=threshold)) == [("no_form", TIMES)]
    watch.web[TIMES] = timetable()
    assert codes(watch.night(threshold=threshold)) == [("back", TIMES)]


def test_a_new_threshold_brings_no_page_back(watch):
    watch.web[TIMES] = page("<h1>Our story</h1><p>We have served the valley for seventy years.</p>")
    watch.night(), watch.night()
    assert watch.night(threshold=0.6) == []
    assert watch.statuses() == {TIMES: "gone"}
