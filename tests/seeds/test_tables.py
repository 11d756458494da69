import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognition.errors import InputError
from recognition.text.text_tables import read_table

ROWS = [["名称", "网址"], ["北京客运, 总站", "http://bj.example/"], ["Coach; ltd", "coach.example"]]


def saved(rows, separator=",", ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("separator", ",;\t|；^~")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_way_of_saving_reads_alike(encoding, separator, ending):
    assert read_table(saved(ROWS, separator, ending).encode(encoding)) == list(enumerate(ROWS, 1))


def test_western_letters_are_not_taken_for_gbk():
    assert read_table("münchen.de\ngrößere-züge.de".encode("cp1252")) == [(1, ["münchen.de"]), (2, ["größere-züge.de"])]


def test_lines_are_counted_through_empty_rows_and_cells_of_two_lines():
    assert read_table(b'sep=;\na;b\n\n;\n"c\nd";e\nf;g') == [(2, ["a", "b"]), (5, ["c\nd", "e"]), (7, ["f", "g"])]


@pytest.mark.parametrize(
    "lines",
    [
        ["http://a.test/list,1.html"],
        ["http://a.test/?at=1,2", "http://b.test/?at=3,4"],
        ["http://a.test/x;jsessionid=1", "b.test"],
        ["# buses, trains", "a.test"],
    ],
)
def test_a_plain_list_is_not_cut_at_its_commas(lines):
    assert [cells for _, cells in read_table("\n".join(lines).encode())] == [[line] for line in lines]


def test_a_stray_quotation_mark_spoils_only_its_line():
    assert read_table(b'a,b\n"c,d\ne,f\ng,h')[2:] == [(3, ["e", "f"]), (4, ["g", "h"])]


def test_a_workbook_is_refused():
    with pytest.raises(InputError, match="save it as CSV"):
        read_table(b"PK\x03\x04\x14\x00\x00\x00")


@given(st.lists(st.lists(st.text('ab北,;" ', max_size=6).map("x{}x".format), min_size=3, max_size=3), max_size=5))
def test_what_csv_writes_is_read_back(rows):
    rows = [["one", "two", "three"], *rows]
    assert read_table(saved(rows).encode()) == list(enumerate(rows, 1))
