import json
from pathlib import Path

import pytest

from tests.classifying.archives import CHINESE, LOGIN, TICKET

PAGES = Path(__file__).parents[1] / "pages"
FIELDS = {"origin": "(//input)[1]", "destination": "//input[@name='b']", "date": "//button"}  # the last on purpose
LABELS = [
    {"file": "coach.html", "label": "ticket", "query": "one", "fields": FIELDS},
    {"file": "login.html", "label": "other", "query": "one"},
    {"file": "login.html", "label": "ticket", "query": "two", "fields": {"origin": "//input"}},
    {"file": "chinese.html", "label": "other", "query": "two"},
    {"file": "coach.html", "label": "ticket", "query": "Two"},
    {"file": "empty.html", "label": "other", "query": "two"},
]


@pytest.fixture(autouse=True)
def manifest(tmp_path):
    for name, page in {"coach": TICKET, "login": LOGIN, "chinese": CHINESE, "empty": ""}.items():
        (tmp_path / f"{name}.html").write_text(page, encoding="utf-8")
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, LABELS)))


def chosen_rows(formscout, *words):
    done = formscout("evaluate", *words, "--method", "full", "--format", "jsonl", "--no-plot")
    return {row["group"]: row for row in map(json.loads, done.stdout.splitlines()) if row["chosen"]}


def test_figures_wrong_pages_and_groups(formscout):
    rows = chosen_rows(formscout, "labels.jsonl", "--group-by", "query")
    assert [rows[None][name] for name in ("found", "missed", "false_matches", "refused")] == [2, 1, 1, 2]
    assert rows[None]["wrong"] == ["login.html", "chinese.html"]
    assert rows[None]["role_accuracy"] == 2 / 4
    assert {group: row["f1"] for group, row in rows.items()} == {None: 2 / 3, "one": 1, "two": 0.5, "(mean)": 0.75}


def test_without_a_language_column_the_detected_language_groups(formscout):
    assert chosen_rows(formscout, "labels.jsonl", "--group-by", "language")["en"]["found"] == 2


def test_by_default_all_methods_are_tabled_and_plotted(formscout, tmp_path):
    pytest.importorskip("matplotlib")
    done = formscout("evaluate", "labels.jsonl")
    lines = [line.split() for line in done.stdout.splitlines()]
    assert [line[0] for line in lines[-3:]] == ["full", "adjacency", "treepath"]
    assert lines[-3][2:] == ["0.667"] * 4 + ["2", "1", "1"]
    assert [line[-1] for line in lines if line[:1] in (["missed"], ["false"])] == ["login.html", "chinese.html"]
    assert "empty.html: the page is empty" in done.stderr
    assert (tmp_path / "formscout-evaluation.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("words", [("--group-by", "colour"), ("--plot", "a.txt"), ("--plot", "nowhere/a.png")])
def test_a_mistake_is_refused_before_the_work(formscout, words):
    done = formscout("evaluate", "labels.jsonl", *words, status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_the_written_pages_are_recognised(formscout):
    row = chosen_rows(formscout, PAGES / "tuning/manifest.jsonl")[None]
    assert row["f1"] >= 0.96, row["wrong"]
    assert row["role_accuracy"] >= 0.9
