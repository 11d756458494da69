"""Topic folders: those of earlier releases, damaged ones, and their way from one installation to another."""

from pathlib import Path
from zipfile import ZipFile

import pytest

from formscout import recognise
from recognition.errors import InputError
from recognition.topics.folder import load_topic, topic_names
from tests.learning.lessons import LOGIN, SITE_SEARCH, job_search, journey
from tests.recognition.pages import names, page

# Made with release 0.1.0: `jobs` was learned, `ticketing` corrected with marks, and `inns` copied from `hotels`.
FIRST_RELEASE = Path(__file__).with_name("first_release.zip")
JOBS = page(SITE_SEARCH + job_search(11), "Elsewhere")
INN = page('<form>Check in <input name="a"> Check out <input name="b"><button>Book</button></form>', "Inn")


@pytest.fixture
def released(home):
    with ZipFile(FIRST_RELEASE) as archive:
        archive.extractall(home / "topics")
    return home / "topics"


def test_learned_and_written_topics_of_the_first_release_score_as_they_did(released):
    assert recognise(JOBS, "jobs").score == pytest.approx(0.9798, abs=0.01)
    assert names(recognise(JOBS, "jobs")) == {"profession": "p11", "region": "r11"}
    assert recognise(page(LOGIN, "Elsewhere"), "jobs").score == pytest.approx(0.0058, abs=0.01)
    assert recognise(INN, "inns").score == 0.7058


def test_topics_of_the_second_release_judge_as_they_did_but_for_rules_that_are_gone(home):
    with ZipFile(Path(__file__).with_name("second_release.zip")) as archive:  # made with release 0.2.0
        archive.extractall(home / "topics")
    buses = journey(11, "Search buses", "Bus tickets")
    for name, html, score in [
        ("jobs", JOBS, 0.98),
        ("boats", journey(11, "Search ferries", "Ferry tickets"), 0.95),
        ("boats", buses, 0.21),
        ("cabs", journey(11, "Book a taxi", "Taxi"), 0.97),
        ("cabs", buses, 0.03),
        ("ticketing", journey(11, "Search ledger"), 0.18),
    ]:
        assert recognise(html, name).score == pytest.approx(score, abs=0.08), name
    assert load_topic("ticketing", home / "topics").corrections == {"button=ledger": -4}


def test_the_first_releases_copy_of_a_built_in_topic_follows_the_upgrade_and_keeps_the_marks(released):
    corrected = load_topic("ticketing", released)
    assert corrected.rules == load_topic("ticketing").rules
    assert [recognise(journey(11, button)).match for button in ("Search ledger", "Next voyages")] == [False, True]


def test_such_a_copy_that_was_edited_stays_the_users_own(released):
    file = released / "ticketing/topic.toml"
    file.write_text(file.read_text("utf-8").replace("threshold = 0.5", "threshold = 0.7"), "utf-8")
    edited = load_topic("ticketing", released)
    assert (edited.threshold, len(edited.rules)) == (0.7, 88)


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("topic.toml", "format = "),
        ("topic.toml", "format = 2\nextends = 'x'"),
        ("weights.json", "[1]"),
        ("matrices.json", ""),
    ],
)
def test_a_damaged_topic_is_named_hides_no_other_and_can_be_removed(topic, released, file, content):
    (released / "jobs" / file).write_text(content)
    with pytest.raises(InputError, match=str(released / "jobs")):
        topic("show", "jobs")
    assert "inns" in topic("list")
    topic("remove", "jobs")
    assert "jobs" not in topic_names(released)


def test_a_topic_is_the_same_after_export_removal_and_import(topic, examples, home):
    topic("learn", "jobs", "--examples", "yes")
    version = load_topic("jobs", home / "topics").version
    topic("export", "jobs")
    with pytest.raises(InputError, match="--replace"):
        topic("import", "jobs.zip")
    topic("import", "jobs.zip", "--name", "Careers")
    topic("remove", "jobs")
    assert topic_names(home / "topics") == ["careers", "hotels", "ticketing", "timetables"]
    topic("import", "jobs.zip")
    assert {load_topic(name, home / "topics").version for name in ("jobs", "careers")} == {version}


def test_a_built_in_topic_is_restored_but_never_removed(topic, released):
    assert "built-in one again" in topic("remove", "ticketing")
    for name, message in (("ticketing", "cannot be removed"), ("nothing", "there is no topic"), ("..", "name is")):
        with pytest.raises(InputError, match=message):
            topic("remove", name)


def test_an_import_takes_only_a_topics_files_and_only_a_whole_topic(topic, released, tmp_path, home):
    topic("export", "jobs")
    with ZipFile(tmp_path / "jobs.zip", "a") as archive:
        for name in ("jobs/../../stray.toml", "jobs/vocabulary/../../../stray.toml", "jobs/run.sh"):
            archive.writestr(name, "")
    topic("import", "jobs.zip", "--replace")
    assert not [*tmp_path.rglob("stray.toml"), *tmp_path.rglob("run.sh")]
    with ZipFile(tmp_path / "half.zip", "w") as archive:
        archive.writestr("jobs/topic.toml", "format = 1")
    (tmp_path / "text.zip").write_text("words")
    for file, message in (("half.zip", "damaged"), ("text.zip", "is not a topic"), (str(FIRST_RELEASE), "holds 3")):
        with pytest.raises(InputError, match=message):
            topic("import", file, "--replace")
    assert recognise(JOBS, "jobs").match


@pytest.mark.parametrize(
    ("file", "edit"),
    [
        ("topic.toml", b"modes = 3\n%s"),
        ("topic.toml", b"%s\n[learned]\nfound = 1"),
        ("topic.toml", b"%s\n[business]\nown = 'bus'"),
        ("weights.json", b'{"forms": {"bias": NaN}, "was": %s}'),
    ],
)
def test_an_imported_topic_is_checked(topic, home, tmp_path, file, edit):
    topic("export", "hotels", str(tmp_path / "good.zip"))
    with ZipFile(tmp_path / "good.zip") as good, ZipFile(tmp_path / "odd.zip", "w") as odd:
        for name in good.namelist():
            odd.writestr(name, edit % good.read(name) if name == f"hotels/{file}" else good.read(name))
    with pytest.raises(InputError, match=f"odd is damaged: (in {file}|.examples. is missing)"):
        topic("import", str(tmp_path / "odd.zip"), "--name", "odd")
    assert "odd" not in topic_names(home / "topics")


def test_a_topic_that_is_replaced_is_never_moved_away(topic, home, tmp_path, monkeypatch):
    topic("export", "hotels", str(tmp_path / "t.zip"))
    topic("import", str(tmp_path / "t.zip"), "--name", "mine")
    (home / "topics/mine/old.txt").touch()
    monkeypatch.delattr("os.rename")  # a kill between two of these would leave no topic
    topic("import", str(tmp_path / "t.zip"), "--name", "mine", "--replace")
    assert [folder.name for folder in (home / "topics").iterdir()] == ["mine"]
    assert not (home / "topics/mine/old.txt").exists()
