from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.text.dates import clock_times, date_in, dates_in, format_hinted, shows_date, split_date, write_date
from recognition.text.vocabulary import TEMPLATES, read_toml


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Posted 2026-12-01T10:00:00Z", "2026-12-01"),
        ("2026년 12월 1일", "2026-12-01"),
        ("２０２６年１２月１日", "2026-12-01"),
        ("民國115年12月1日", "2026-12-01"),
        ("1 ธ.ค. 2569", "2026-12-01"),
        ("1. Dezember 2026", "2026-12-01"),
        ("le 1er décembre 2026", "2026-12-01"),
        ("mar 1 de diciembre de 2026", "2026-12-01"),
        ("1 декабря 2026 г.", "2026-12-01"),
        ("ngày 1 tháng 12 năm 2026", "2026-12-01"),
        ("1 दिसंबर 2026", "2026-12-01"),
        ("Tue, Dec. 1st, 2026", "2026-12-01"),
        ("01.12.26", "2026-12-01"),
        ("12/25/2026", "2026-12-25"),
        ("Closed 5 May for works", "--05-05"),
        ("24 Jan 10:30", "--01-24"),
        ("01/02/2026", ""),
        ("Route 5 may be diverted", None),
        ("1 out of 5", None),
        ("Gen 3 coaches", None),
        ("Version 1.2.10", None),
        ("01.23.45.67.89", None),
        ("08:12-15:30", None),
        ("30 February 2026", None),
    ],
)
def test_a_date_is_read_in_any_language(text, day):
    assert date_in(text) == day


@pytest.mark.parametrize(
    ("text", "title", "day"),
    [
        ("[12-01] 停运通知", "停运通知", "--12-01"),
        ("停运通知(2026-12-01)", "停运通知", "2026-12-01"),
        ("3 Dec: Stop closed", ": Stop closed", "--12-03"),
        ("Stop closed Dec 3rd, 2026", "Stop closed", "2026-12-03"),
        ("Stop closed 3 December", "Stop closed 3 December", None),
        ("Neuer Fahrplan ab 13. Dezember 2026", "Neuer Fahrplan ab 13. Dezember 2026", None),
        ("停运至2026年12月1日", "停运至2026年12月1日", None),
        ("2026年12月1日起票价调整", "2026年12月1日起票价调整", None),
    ],
)
def test_a_date_is_split_off_a_title_unless_the_sentence_needs_it(text, title, day):
    rest, found = split_date(text)
    assert (rest.strip(), found) == (title, day)


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("06:30 7.15, 8h45 9時05分 10:00:00", ["06:30", "7.15", "8h45", "9時05", "10:00"]),
        ("08:12-15:30", ["08:12", "15:30"]),
        ("Leaves 9.30 £15.00", ["9.30"]),
        ("Leaves 9:30 € 15.00", ["9:30"]),
        ("£15.00, 12.50 €, EUR 9.30, 10.20zł, Rs. 20.00, 15.00元, $10.00-12.50, 1,012.50, 12.30 km, 5.25%", []),
        ("2026-12-01 08:30, 01.12.2026, 09:15, 3 Dec 2026 10:45, 2026年12月1日11:20, 24.12., 14:03:27", []),
        ("2026-12-01T08:30:00+08:00 192.168.10.20 25:10", []),
    ],
)
def test_only_departure_like_times_are_clock_times(text, times):
    assert clock_times(text) == times


def test_a_field_shows_a_date_by_a_day_a_month_or_a_hint():
    assert all(map(shows_date, ["Fri 8 Jan", "Januar 2027", "2027-02", "TT.MM.", "00/00/0000", "2月3日"]))
    assert not any(map(shows_date, ["2 adults", "12-17", "Add more", "Summer", "10:30"]))


@pytest.mark.parametrize(
    ("hint", "pattern"), [("pp.kk.vvvv", "DD.MM.YYYY"), ("åååå-mm-dd", "YYYY-MM-DD"), ("aa/bb/cccc", None)]
)
def test_a_hint_is_read_in_its_own_letters(hint, pattern):
    assert format_hinted(hint) == pattern


def test_every_language_lists_twelve_months():
    languages = read_toml(TEMPLATES / "words/dates.toml").values()
    assert {len(words["months"].split(",")) for words in languages if "months" in words} == {12}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.datetimes(datetime(2012, 1, 1), datetime(2040, 1, 1)),  # noqa: DTZ001
    st.sampled_from(["YYYY-M-D HH:mm", "DD.MM.BBBB", "RRR/MM/DD", "ddd, D MMMM YYYY", "MMM D, YYYY", "DD-MMM-YY"]),
)
def test_a_written_date_is_read_back_and_written_alike(moment, pattern):
    text = write_date(moment, pattern)
    (written,) = dates_in(text)
    assert (written.iso, write_date(moment, written.format())) == (f"{moment:%Y-%m-%d}", text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"0123 ./-:[]年月日²٣", "2026", "12", "May", "de ", "£"]), max_size=12).map("".join))
def test_any_text_is_read_without_an_error(text):
    assert split_date(text)[0] in text
    assert all(time in text for time in clock_times(text))
