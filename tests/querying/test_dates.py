from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formscout.inputs.moments import parse_moment
from recognition.errors import InputError

NOW = datetime(2027, 1, 6, 15, 30).astimezone()  # a Wednesday


def local(text, **options):
    return f"{parse_moment(text, now=NOW, **options).astimezone():%Y-%m-%d %H:%M}"


@pytest.mark.parametrize(
    "text",
    [
        *("2026-12-25", " 2026/12/25 ", "2026.12.25", "20261225", "2026年12月25日", "12月25日", "２０２６-１２-２５"),
        *("25/12/2026", "12/25/2026", "25.12.2026", "25 Dec 2026", "december 25th, 2026", "Dec 25", "25-dec-26"),
    ],
)
def test_a_date_in_any_usual_spelling(text):
    assert local(text) == "2026-12-25 00:00"
    assert local(text, end_of_day=True) == "2026-12-25 23:59"


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("7d", "2026-12-30 15:30"),
        ("1 Week ago", "2026-12-30 15:30"),
        ("7天", "2026-12-30 15:30"),
        ("一周", "2026-12-30 15:30"),
        ("近一個星期", "2026-12-30 15:30"),
        ("a week ago", "2026-12-30 15:30"),
        ("1年", "2026-01-06 15:30"),
        ("半年", "2026-07-06 15:30"),
        ("两个月内", "2026-11-06 15:30"),
        ("十五天前", "2026-12-22 15:30"),
        ("二十四小時", "2027-01-05 15:30"),
        ("2026年", "2026-01-01 00:00"),
        ("1月", "2027-01-01 00:00"),
        ("1.5h", "2027-01-06 14:00"),
        ("2 months", "2026-11-06 15:30"),
        ("Yesterday", "2027-01-05 00:00"),
        ("monday", "2027-01-04 00:00"),
        ("09:15", "2027-01-06 09:15"),
        ("2026-02", "2026-02-01 00:00"),
        ("2027-1-2 08:05", "2027-01-02 08:05"),
        ("2027年1月2日", "2027-01-02 00:00"),
    ],
)
def test_spans_and_partial_dates(text, moment):
    assert local(text) == moment


def test_a_zone_is_kept():
    assert parse_moment("2027-01-02T08:00:00+08:00") == datetime(2027, 1, 2, tzinfo=UTC)


def test_an_ambiguous_date_is_refused_with_both_readings():
    with pytest.raises(InputError, match="2026-01-02 or 2026-02-01"):
        local("01/02/2026")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "7",
        "一二天",
        "十十天",
        "半分钟",
        "3m",
        "soon",
        "2026-02-30",
        "2026-13-01",
        "13月1日",
        "99999y",
        "0001-01-01",
    ],
)
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InputError, match="neither a date"):
        local(text)


@given(st.text("0123456789-/.: TZ+dhjan年月日一十半周", max_size=20))
def test_any_text_gives_a_moment_or_a_clear_refusal(text):
    try:
        assert parse_moment(text).astimezone(UTC).tzinfo is UTC
    except InputError as error:
        assert "\n" not in str(error)
