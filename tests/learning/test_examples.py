import json
from random import Random

import pytest

from formscout import recognise
from recognition.errors import InputError
from tests.learning.lessons import LETTER, LOGIN, SITE_SEARCH, TRADES, framed, job_search, journey, save
from tests.recognition.pages import JOURNEY, large, names, page, written

METERS = [
    "Meter number",
    "Your meter ID",
    "Zählernummer",
    "电表编号",
    "Meter serial",
    "Número de contador",
    "Meter code",
]


def meter_form(number, label):
    return (
        f'<form action="/m{number}"><label>{label} <input name="m{number}"></label><button>Read meter</button></form>'
    )


@pytest.mark.parametrize("more", [["--counter-examples", "no"], ["--keywords", "jobs, vacancies"], []], ids=str)
def test_a_topic_is_the_form_that_the_examples_share(topic, examples, more):
    said = topic("learn", "jobs", "--examples", "yes", *more)
    assert "10 of 10 examples were found" in said
    assert ("False matches are not measured" in said) == ("no" not in more)
    assert "yes/1.html  Profession, Region [Search vacancies]" in said
    verdict = recognise(page(SITE_SEARCH + job_search(11), "Elsewhere"), "jobs")
    assert (names(verdict), len(verdict.forms)) == ({"profession": "p11", "region": "r11"}, 1)
    assert not any(recognise(page(form, "Elsewhere"), "jobs").match for form in (SITE_SEARCH, LOGIN, LETTER))


def test_a_learned_topic_is_listed_shown_and_used(formscout, topic, examples):
    formscout("topic", "learn", "Jobs", "--examples", "yes", "--counter-examples", "no")
    rows = map(json.loads, topic("list", "--format", "jsonl").splitlines())
    assert {row["name"]: row["kind"] for row in rows} == {
        "hotels": "built-in",
        "jobs": "learned",
        "ticketing": "built-in",
        "timetables": "built-in",
    }
    assert "0 of 10 counter-examples" in topic("show", "jobs")
    explained = formscout("classify", "--topic", "jobs", "--explain", "yes/0.html").stdout
    assert "it has a keyword on the button" in explained
    assert recognise(page(job_search(1)), "jobs", method="adjacency").score == 1


def test_learning_again_keeps_the_seeds_and_gives_the_same_weights(topic, examples, home):
    topic("learn", "jobs", "--examples", "yes")
    weights = (home / "topics/jobs/weights.json").read_text()
    (home / "topics/jobs/seeds.txt").write_text("jobs.test")
    assert "Replaced" in topic("learn", "jobs", "--examples", "yes")
    assert (home / "topics/jobs/weights.json").read_text() == weights
    assert (home / "topics/jobs/seeds.txt").read_text() == "jobs.test"


def test_one_example_is_enough_to_start_and_is_called_few(topic, examples):
    assert "few examples" in topic("learn", "jobs", "--examples", "yes/0.html")
    assert recognise(page(job_search(3)), "jobs").match


def test_a_dry_run_saves_nothing(topic, examples, home):
    assert "Nothing was saved" in topic("learn", "jobs", "--examples", "yes", "--dry-run")
    assert not home.exists()


@pytest.mark.parametrize("more", [["--counter-examples", "no"], []], ids=str)
def test_a_shared_header_and_footer_are_not_the_topic_and_the_field_gets_a_name(topic, tmp_path, more):
    save(tmp_path / "yes", [framed(meter_form(n, label), TRADES[n]) for n, label in enumerate(METERS)])
    save(tmp_path / "no", [framed(LOGIN, trade) for trade in TRADES])
    assert "Fields: meter_" in topic("learn", "meter", "--examples", "yes", *more)
    assert list(names(recognise(framed(meter_form(9, "Compteur"), "Elsewhere"), "meter")).values()) == ["m9"]
    assert not recognise(framed("", "Elsewhere"), "meter").match


def test_keywords_that_name_the_form_in_a_few_languages_outweigh_a_search_box_that_all_have(topic, tmp_path):
    words = [("Waybill", "Track"), ("Consignment", "Track it"), ("Sendungsnummer", "Verfolgen"), ("Colis", "Suivre")]
    words += [("Envío", "Rastrear"), ("お問い合わせ番号", "追跡"), ("快递单号", "查件"), ("Трек-номер", "Отследить")]
    search = '<meta charset="utf-8"><form action="/s"><input name="q"><button>Search</button></form>'
    own = '<form action="/t{0}"><label>{1}<input name="n{0}"></label><button>{2}</button></form>'
    save(tmp_path / "yes", [search + own.format(number, *pair) for number, pair in enumerate(words)])
    printed = topic("learn", "parcel", "--examples", "yes", "--keywords", "track", "--dry-run")
    assert all(f"[{button}]" in printed for _, button in words)


@pytest.mark.parametrize(
    ("more", "message"), [(["--counter-examples", "no"], "no form that the counter"), ([], "only a search box")]
)
def test_examples_without_a_form_of_their_own_are_refused(topic, tmp_path, home, more, message):
    save(tmp_path / "yes", [framed("<p>A vacancy.</p>", f"Vacancy: {trade}") for trade in TRADES])
    save(tmp_path / "no", [framed("<p>News.</p>", trade) for trade in TRADES])
    with pytest.raises(InputError, match=message):
        topic("learn", "vacancy", "--examples", "yes", *more)
    assert not list(home.glob("topics/*"))


def test_a_topic_that_is_no_better_than_chance_is_refused(topic, tmp_path, home):
    pages = [page(job_search(number), f"Page {number}") for number in range(40)]
    Random(0).shuffle(pages)
    save(tmp_path / "yes", pages[:20])
    save(tmp_path / "no", pages[20:])
    with pytest.raises(InputError, match="no better than chance"):
        topic("learn", "luck", "--examples", "yes", "--counter-examples", "no")
    assert not list(home.glob("topics/*"))


def test_the_user_can_point_at_another_form(topic, examples):
    said = topic("learn", "jobs", "--examples", "yes", "--form", "0.html=PASSWORD", "--dry-run")
    assert "yes/0.html  User, Password [Log in]" in said
    assert "yes/3.html  Profession" in said
    topic("learn", "box", "--examples", "yes", "--form", "/s")
    assert [recognise(page(form), "box").match for form in (SITE_SEARCH, job_search(0))] == [True, False]


def test_ticket_pages_start_from_the_built_in_topic(topic, tmp_path):
    save(tmp_path / "yes", [row["data"] for row in written("tuning") if row["label"] == "ticket"][:10])
    assert "built-in topic ticketing" in topic("learn", "fares", "--examples", "yes")
    verdicts = [recognise(row["data"], "fares").match == (row["label"] == "ticket") for row in written("held_out")]
    assert sum(verdicts) > 0.9 * len(verdicts)


def test_a_new_kind_of_journey_is_found_by_its_pair_of_fields_even_drawn_ones(topic, tmp_path):
    save(tmp_path / "yes", [journey(n, "Find a taxi", f"{TRADES[n]} cabs") for n in range(8)])
    save(tmp_path / "no", [journey(n, "Search buses", f"{TRADES[n]} coaches") for n in range(8)])
    topic("learn", "taxi", "--examples", "yes", "--counter-examples", "no")
    drawn = "".join(f'<div id="w{n}" tabindex="0">{label}</div>' for n, label in enumerate(["From", "To", "Date"]))
    verdict = recognise(large(f"<div>{drawn}<button>Find a taxi</button></div>", "City taxi"), "taxi")
    assert names(verdict) == {"origin": "w0", "destination": "w1", "date": "w2"}
    assert not recognise(journey(9, "Search buses", "Coaches"), "taxi").match


def test_keywords_outrank_a_ticket_search_on_the_same_pages(topic, tmp_path):
    save(tmp_path / "yes", [page(JOURNEY + LOGIN, f"{trade} buses") for trade in TRADES])
    topic("learn", "login", "--examples", "yes")
    assert [recognise(page(form), "login").match for form in (LOGIN, JOURNEY)] == [True, False]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["jobs"], "give --examples"),
        (["../jobs", "--examples", "yes"], "a topic's name is"),
        (["jobs", "--examples", "nowhere"], "there is no file or folder 'nowhere'"),
        (["jobs", "--examples", "bare.html"], "none of the examples has a form"),
        (["jobs", "--examples", "yes", "--counter-examples", "yes/3.html"], "both an example and a counter-example"),
        (["jobs", "--examples", "yes", "--form", "2.html=password"], "no form of 2.html has 'password'"),
        (["jobs", "--from-reviews"], "there is no topic 'jobs'"),
        (["ticketing", "--from-reviews"], "is marked yet"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_topic(topic, examples, tmp_path, home, words, message):
    (tmp_path / "bare.html").write_text(page("<p>Words</p>"))
    with pytest.raises(InputError, match=message):
        topic("learn", *words)
    assert not list(home.glob("topics/*"))
