import json
import os

import pytest

from tests.querying.rows import add_result


def jsonl(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_results_searches_and_writes_utf8_whatever_the_locale(sample, formscout):
    (row,) = jsonl(formscout("results", "北京", "--format", "jsonl", env=os.environ | {"PYTHONIOENCODING": "cp1252"}))
    assert (row["url"], row["site"], row["status"]) == ("https://www.keyun.test/", "keyun.test", "live")
    assert row["fields"]["destination"] == {"name": "destination", "id": None, "label": "目的地", "xpath": "//input[2]"}


def test_results_says_when_the_only_match_is_gone(sample, formscout):
    done = formscout("results", "ferries")
    assert "is gone. `--status gone`" in done.stdout + done.stderr


def test_results_by_site_into_a_file(sample, formscout, tmp_path):
    formscout("results", "--by", "site", "--sort", "site", "--limit", 1, "-o", "sites.csv")
    _, line = (tmp_path / "sites.csv").read_text().splitlines()
    assert line.startswith("alpen.test,2,https://fly.alpen.test/,")


def test_show_gives_one_result_whole(sample, formscout):
    text = formscout("show", "www.keyun.test").stdout
    for part in ("北京长途汽车票", "//input[3]", "origin is 出发地", "网上购票", "changed  date added: 乘车日期"):
        assert part in text
    (row,) = jsonl(formscout("show", 4, "--format", "jsonl"))
    assert [turn["kind"] for turn in row["history"]] == ["new", "gone"]


def test_a_page_cannot_steer_the_terminal(sqlite, formscout):
    add_result(sqlite, "https://a.test/", "a\x1b[2Jb", evidence=["\x1b]0;x\x07"])
    assert "\x1b" not in formscout("results").stdout + formscout("show", 1).stdout


def test_changes_and_runs(sample, formscout):
    assert [(row["kind"], row["url"]) for row in jsonl(formscout("changes", "--format", "jsonl"))] == [
        ("gone", "https://ferry.test/book"),
        ("new", "https://fly.alpen.test/"),
        ("changed", "https://www.keyun.test/"),
    ]
    assert len(jsonl(formscout("changes", "--since", "28 Feb 2026", "--format", "jsonl"))) == 6
    assert formscout("runs").stdout.splitlines()[2].endswith("finished  http_503 4, dns 1")


@pytest.mark.parametrize("words", ["results --status alive", "changes --since soon", "show 5"])
def test_a_mistake_gets_one_line(sample, formscout, words):
    (line,) = formscout(*words.split(), status=2).stderr.splitlines()
    assert words.split()[-1] in line
