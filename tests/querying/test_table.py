import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from formscout.output.printing import print_table
from formscout.output.table import Table

ROW = {"id": 7, "site": "keyun.test", "title": "北京长途汽车票" * 5, "url": "https://keyun.test/" + "a" * 70}


@pytest.fixture
def narrow(monkeypatch):
    def make():
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", "60")

    return make


def test_a_pipe_gets_a_line_for_each_row(capsys):
    print_table([ROW] * 300, list(ROW), spare=["site"])
    _, *lines = capsys.readouterr().out.splitlines()
    assert [line.split() for line in lines] == [list(map(str, ROW.values()))] * 300


def test_a_narrow_terminal_gets_wrapped_text_and_whole_addresses(capsys, narrow):
    narrow()
    print_table([ROW], list(ROW), spare=["site"])
    title = ROW["title"]
    assert capsys.readouterr().out.splitlines() == [
        "id  title",
        f"7   {title[:28]}",
        f"    {title[28:]}",
        f"    {ROW['url']}",
    ]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("ab 票", max_size=90), min_size=1, max_size=5))
def test_no_line_is_too_wide_and_no_letter_is_lost(capsys, narrow, cells):
    narrow()
    lines = list(Table("12345"[: len(cells)], [cells]).lines(cells))
    assert max(map(cell_len, lines)) <= 60
    assert [letter for letter in "".join(lines) if letter.isalpha()] == list("".join(cells).replace(" ", ""))


def test_an_empty_column_is_left_out_and_a_late_cell_of_it_is_not_lost(capsys):
    print_table([{"id": number, "sells": "web" if number == 300 else None} for number in range(301)], ["id", "sells"])
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0], lines[-2:]) == ("id", ["300", "    sells: web"])
