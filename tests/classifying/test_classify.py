import csv
import json
import os
import subprocess
import sys

import pytest

from tests.classifying.archives import CHINESE, LOGIN, TICKET, archive, reply


@pytest.fixture(autouse=True)
def pages(tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/coach.html").write_text(TICKET)
    (tmp_path / "pages/empty.html").touch()
    (tmp_path / "pages/login.html").write_text(LOGIN)


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_page_of_a_folder_gets_a_row(formscout):
    done = formscout("classify", "pages", "--format", "jsonl")
    coach, empty, login = rows(done)
    assert (coach["source"], coach["match"], coach["mode"]) == ("pages/coach.html", True, "bus")
    assert (coach["action"], coach["method"], coach["language"]) == ("/find", "post", "en")
    names = {role: field["name"] for role, field in coach["fields"].items()}
    assert names == {"origin": "a", "destination": "b", "date": "c"}
    assert (empty["match"], empty["score"], empty["error"]) == (None, None, "the page is empty")
    assert (login["match"], login["fields"]) == (False, {})
    assert done.stderr == "formscout: pages/empty.html: the page is empty\n3 pages, 1 matching, 1 unreadable.\n"


def test_a_named_page_that_cannot_be_read_fails_the_command_but_not_the_rest(formscout):
    done = formscout("classify", "pages/empty.html", "pages/coach.html", "--format", "csv", status=2)
    assert [row["match"] for row in csv.DictReader(done.stdout.splitlines())] == ["", "true"]


def test_the_table_explains_and_keeps_a_pages_text_from_the_terminal(formscout):
    page = TICKET.replace("From ", "From \x1b[2J")
    header, row, *evidence = formscout("classify", "-", "--explain", input=page).stdout.splitlines()
    assert header.split() == ["match", "score", "purpose", "mode", "language", "source", "fields"]
    assert row.split()[2] == "sale"
    assert row.startswith("yes")
    assert "destination=To" in row
    assert "reaches the threshold" in evidence[-1]
    assert "\x1b" not in "".join([row, *evidence])


def test_method_and_threshold_decide_the_match(formscout):
    words = ("classify", "pages/login.html", "--format", "jsonl", "--method", "adjacency", "--threshold")
    assert [rows(formscout(*words, threshold))[0]["match"] for threshold in (0.5, 1)] == [True, False]


@pytest.mark.parametrize("words", [("nowhere.html",), ("--threshold", "nan"), ("--topic", "nothing")])
def test_a_mistake_gets_one_line(formscout, words):
    done = formscout("classify", "pages", *words, status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert words[-1] in done.stderr


def test_saving_twice_stores_each_match_once_under_its_best_address(formscout, tmp_path):
    replies = [reply("http://bus.test/", CHINESE), reply("http://bank.test/", LOGIN)]
    (tmp_path / "pages/crawl.warc.gz").write_bytes(archive(replies))
    (tmp_path / "pages/saved.html").write_text(f"<!-- saved from url=(0022)https://coach.test/buy -->\n{TICKET}")
    for _ in range(2):
        done = formscout("classify", "pages", "--save", "--only-matches", "--format", "jsonl")
        assert len(rows(done)) == 3
        assert "3 saved" in done.stderr
    urls = sorted(row["url"] for row in rows(formscout("results", "--format", "jsonl")))
    assert urls == [(tmp_path / "pages/coach.html").as_uri(), "http://bus.test/", "https://coach.test/buy"]


def test_on_a_terminal_a_bar_is_drawn_and_piped_rows_stay_clean(tmp_path):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "formscout", "classify", tmp_path / "pages", "--format", "jsonl"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    drawn = os.read(screen, 2**16)
    os.close(screen)
    os.close(terminal)
    assert b"0%" in drawn
    assert len(rows(done)) == 3
