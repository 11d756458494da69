import json

import pytest

from formscout import recognise
from storage import reviews
from storage.database import Database
from tests.recognition.pages import names, page

SITE_SEARCH = '<form action="/s"><input name="q"><button>Search</button></form>'
LOGIN = '<form>User <input name="user"> Password <input type="password" name="pw"><button>Log in</button></form>'
LETTER = '<form>Email <input name="email"> Message <textarea name="m"></textarea><button>Send</button></form>'
TRADES = ["Nurse", "Cook", "Pilot", "Clerk", "Baker", "Tutor", "Welder", "Mason", "Guard", "Joiner", "Vet", "Judge"]


def job_search(number):
    row = ["<p>{}</p>", "<div><span>{}</span></div>", "<li>{}</li>"][number % 3]
    fields = [f'Profession <input name="p{number}">', f'Region <select name="r{number}"></select>']
    button = ["Find jobs", "Search vacancies", "Show jobs"][number % 3]
    return f"<form>{''.join(map(row.format, fields))}<button>{button}</button></form>"


@pytest.fixture
def examples(tmp_path):
    for folder in ("yes", "no"):
        (tmp_path / folder).mkdir()
    for number, trade in enumerate(TRADES[:10]):
        others = SITE_SEARCH + [LOGIN, LETTER, ""][number % 3]
        (tmp_path / f"yes/{number}.html").write_text(page(others + job_search(number), f"{trade} careers"))
        (tmp_path / f"no/{number}.html").write_text(page(others, f"{trade} stories"))


def learn(formscout, *words, status=0):
    return formscout("topic", "learn", *words, status=status)


@pytest.mark.parametrize("more", [["--counter-examples", "no"], ["--keywords", "jobs, vacancies"], []], ids=str)
def test_a_topic_is_the_form_that_the_examples_share(formscout, examples, more):
    said = learn(formscout, "jobs", "--examples", "yes", *more).stdout
    assert "10 of 10 examples were found" in said
    assert ("False matches are not measured" in said) == ("no" not in more)
    verdict = recognise(page(SITE_SEARCH + job_search(11), "Elsewhere"), "jobs")
    assert (names(verdict), len(verdict.forms)) == ({"profession": "p11", "region": "r11"}, 1)
    assert not any(recognise(page(form, "Elsewhere"), "jobs").match for form in (SITE_SEARCH, LOGIN, LETTER))


def test_a_learned_topic_is_listed_shown_and_used(formscout, examples):
    learn(formscout, "Jobs", "--examples", "yes", "--counter-examples", "no")
    rows = map(json.loads, formscout("topic", "list", "--format", "jsonl").stdout.splitlines())
    assert {row["name"]: row["kind"] for row in rows} == {
        "hotels": "built-in",
        "jobs": "learned",
        "ticketing": "built-in",
    }
    assert "0 of 10 counter-examples" in formscout("topic", "show", "jobs").stdout
    assert "like the examples in having" in formscout("classify", "--topic", "jobs", "--explain", "yes/0.html").stdout
    assert recognise(page(job_search(1)), "jobs", method="adjacency").score == 1


def test_learning_again_keeps_the_seeds_and_gives_the_same_weights(formscout, examples, home):
    learn(formscout, "jobs", "--examples", "yes")
    weights = (home / "topics/jobs/weights.json").read_text()
    (home / "topics/jobs/seeds.txt").write_text("jobs.test")
    assert learn(formscout, "jobs", "--examples", "yes").stdout.startswith("Replaced")
    assert [(home / "topics/jobs" / name).read_text() for name in ("weights.json", "seeds.txt")] == [
        weights,
        "jobs.test",
    ]


def test_one_example_is_enough_to_start_and_is_called_few(formscout, examples):
    assert "few examples" in learn(formscout, "jobs", "--examples", "yes/0.html").stdout
    assert recognise(page(job_search(3)), "jobs").match


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["jobs"], "give --examples"),
        (["../jobs", "--examples", "yes"], "a topic's name is"),
        (["jobs", "--examples", "nowhere"], "there is no file or folder 'nowhere'"),
        (["jobs", "--examples", "bare.html"], "none of the examples has a form"),
        (["jobs", "--examples", "yes", "--counter-examples", "yes/3.html"], "both an example and a counter-example"),
        (["jobs", "--from-reviews"], "there is no topic 'jobs'"),
        (["ticketing", "--from-reviews"], "is marked yet"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_topic(formscout, examples, tmp_path, home, words, message):
    (tmp_path / "bare.html").write_text(page("<p>Words</p>"))
    (line,) = learn(formscout, *words, status=2).stderr.splitlines()
    assert message in line
    assert not list(home.glob("topics/*"))


@pytest.mark.parametrize(
    ("file", "content"), [("topic.toml", "format = "), ("weights.json", "[1]"), ("matrices.json", "")]
)
def test_a_damaged_topic_is_named_and_hides_no_other(formscout, examples, home, file, content):
    learn(formscout, "jobs", "--examples", "yes")
    (home / "topics/jobs" / file).write_text(content)
    assert str(home / "topics/jobs") in formscout("topic", "show", "jobs", status=2).stderr
    assert "ticketing" in formscout("topic", "list").stdout


def journey(number, button):
    fields = f'From <input name="f{number}"> To <input name="t{number}"> Date <input name="d{number}">'
    return page(f"<form>{fields}<button>{button}</button></form>", TRADES[number])


def test_marks_correct_a_built_in_topic(formscout, home):
    database = Database(f"sqlite:///{home}/formscout.db")
    marks = [
        (journey(number, "Search ledger" if number % 2 else "Next voyages"), not number % 2) for number in range(10)
    ]
    for number, (html, wanted) in enumerate(marks, 1):
        with database.write() as connection:
            reviews.keep_doubt(connection, "ticketing", reviews.Doubt(f"{number}.test", "f", "u", "t", 0.5, 0.5, html))
        reviews.set_mark(database, number, wanted)
    database.close()
    assert recognise(journey(11, "Search ledger")).match

    said = learn(formscout, "ticketing", "--from-reviews").stdout
    assert "After:  F1 1.00, 10 of 10 marked pages" in said
    assert "Before: F1 1.00" not in said
    assert [recognise(journey(11, button)).match for button in ("Search ledger", "Next voyages")] == [False, True]
    assert recognise(page(f"<h1>Bus tickets</h1>{journey(11, 'Search buses')}")).match
    assert learn(formscout, "ticketing", "--from-reviews").stdout == said
