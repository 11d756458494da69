import json

import pytest

from formscout.cli import load_command
from recognition.errors import InputError


@pytest.fixture
def seeds(capsys):
    def run(*words):
        load_command("seeds").main(list(map(str, words)), standalone_mode=False)
        return capsys.readouterr()

    return run


def listed(seeds, column="url", *words):
    return sorted(json.loads(line)[column] for line in seeds("--format", "jsonl", *words).out.splitlines())


def test_seeds_are_added_once_and_listed(seeds, database_url, tmp_path):
    assert "starter seeds" in seeds().err
    (tmp_path / "mine.txt").write_text("a.test\nnonsense\nhttp://b.test/x")
    assert "mine.txt, line 2" in seeds("add", tmp_path / "mine.txt").err
    assert seeds("add", "a.test", "c.test").err == "Added 1 seed; 1 known already.\n"
    assert listed(seeds) == listed(seeds, "url", "list") == ["http://b.test/x", "https://a.test/", "https://c.test/"]


def test_a_domain_removes_all_its_seeds_and_a_url_only_itself(seeds, database_url):
    seeds("add", "http://www.a.test/x", "bus.a.test", "http://b.test/", "http://b.test/y")
    assert seeds("remove", "A.test", "http://b.test").err == "Removed 3 seeds.\n"
    assert listed(seeds) == ["http://b.test/y"]
    assert seeds("remove", "--origin", "search").err == "Removed 0 seeds.\n"
    assert seeds("remove", "--origin", "user").err == "Removed 1 seed.\n"


@pytest.mark.parametrize(
    "words",
    [
        ("add", "b.test", "missing.txt"),
        ("remove", "a.test", "b.test"),
        ("remove",),
        ("--topic", "nosuch", "add", "b.test"),
    ],
)
def test_a_mistake_changes_nothing(seeds, words):
    seeds("add", "a.test")
    with pytest.raises(InputError):
        seeds(*words)
    assert listed(seeds) == ["https://a.test/"]


def test_a_whole_site_is_blocked_and_freed(seeds, database_url):
    seeds("block", "http://bus.a.test/page")
    assert "a.test is blocked" in seeds("add", "www.a.test").err
    assert (listed(seeds, "blocked"), listed(seeds, "site", "--blocked")) == ([True], ["a.test"])
    seeds("unblock", "a.test")
    assert listed(seeds, "blocked") == [False]
    with pytest.raises(InputError, match=r"no block on a\.test"):
        seeds("unblock", "a.test")
