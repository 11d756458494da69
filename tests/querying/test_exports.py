import csv
import json
import os
import pty
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formscout.output.exporting import check_export, export_results, export_tables
from formscout.output.printing import Format, print_rows
from recognition.errors import InputError
from storage import export
from tests.querying.rows import add_result

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "{=1+1}", "<r><t>x</t></r>", "https://a.test/"]


def sheets(path):
    return openpyxl.load_workbook(path).worksheets


def export_rows(rows, columns, path):
    export_tables([export.ExportTable(rows, columns)], path)


def test_each_format_holds_the_current_results(sample, tmp_path):
    for name in ("r.CSV", "r.jsonl", "r.xlsx"):
        export_results(sample, tmp_path / name)
    titles = ["北京长途汽车票", "Züge ab ZÜRICH", "Alpine flights"]
    assert (tmp_path / "r.CSV").read_bytes().startswith(b"\xef\xbb\xbfid,url,")
    assert [row["title"] for row in csv.DictReader((tmp_path / "r.CSV").read_text("utf-8").splitlines())] == titles
    lines = [json.loads(line) for line in (tmp_path / "r.jsonl").read_text("utf-8").splitlines()]
    assert [line["title"] for line in lines] == titles
    assert (lines[0]["fields"]["date"]["label"], lines[0]["first_seen"]) == ("乘车日期", "2026-03-01T12:00:00+00:00")
    header, *rows = sheets(tmp_path / "r.xlsx")[0].values
    first = dict(zip(header, rows[0], strict=True))
    assert [row[header.index("title")] for row in rows] == titles
    assert (first["score"], first["first_seen"]) == (0.99, datetime.fromisoformat("2026-03-01 12:00"))


def test_an_export_may_be_of_one_topic(sample, tmp_path):
    add_result(sample, "https://inn.test/", topic="hotels")
    export_results(sample, tmp_path / "r.jsonl", "hotels")
    assert json.loads((tmp_path / "r.jsonl").read_text())["url"] == "https://inn.test/"


def test_crawled_text_never_becomes_a_formula(tmp_path):
    rows = [{"title": text} for text in FORMULAS]
    export_rows(rows, ["title"], tmp_path / "r.csv")
    export_rows(rows, ["title"], tmp_path / "r.xlsx")
    assert [row[0] for row in csv.reader((tmp_path / "r.csv").read_text().splitlines())][1:6] == [
        "'" + text for text in FORMULAS[:5]
    ]
    cells = sheets(tmp_path / "r.xlsx")[0]["A"][1:]
    assert [(cell.value.rstrip(), cell.data_type, cell.hyperlink) for cell in cells] == [
        (f, "s", None) for f in FORMULAS
    ]


def test_rows_beyond_one_sheet_go_on_to_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_SHEET_ROWS", 2)
    export_rows(({"n": n} for n in range(3)), ["n"], tmp_path / "r.xlsx")
    assert [list(sheet.values) for sheet in sheets(tmp_path / "r.xlsx")] == [[("n",), (0,), (1,)], [("n",), (2,)]]


@pytest.mark.parametrize("name", ["r.csv", "r.xlsx"])
def test_a_failed_export_leaves_the_old_file(tmp_path, name):
    def rows():
        yield {"n": 1}
        raise OSError("disk full")

    (tmp_path / name).write_text("old")
    with pytest.raises(OSError, match="disk full"):
        export_rows(rows(), ["n"], tmp_path / name)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "old")]


def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    (tmp_path / "real.jsonl").touch(0o600)
    (tmp_path / "link.jsonl").symlink_to("real.jsonl")
    export_rows([{"n": 1}], ["n"], tmp_path / "link.jsonl")
    assert (tmp_path / "real.jsonl").read_text() == '{"n": 1}\n'
    assert (tmp_path / "real.jsonl").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "words"), [("r.txt", "must end in"), ("no/r.csv", "no folder"), ("d.csv", "not a file")]
)
def test_a_hopeless_export_is_refused_beforehand(tmp_path, name, words):
    (tmp_path / "d.csv").mkdir()
    with pytest.raises(InputError, match=words):
        check_export(tmp_path / name)


def test_a_time_in_a_workbook_shows_its_zone(tmp_path):
    export_rows([{"at": datetime.fromisoformat("2026-03-01T08:00+08:00")}], ["at"], tmp_path / "r.xlsx")
    cell = sheets(tmp_path / "r.xlsx")[0]["A2"]
    assert (str(cell.value), cell.number_format) == ("2026-03-01 00:00:00", 'yyyy-mm-dd hh:mm:ss "UTC"')


def test_a_heading_stays_text_and_a_worksheet_gets_a_name_that_excel_allows(tmp_path):
    names = ["a/b", "A:B", "'" + "x" * 40, "x" * 40, ""]
    export_tables([export.ExportTable([], ["=A1"], name) for name in names], tmp_path / "r.xlsx")
    written = sheets(tmp_path / "r.xlsx")
    assert [sheet.title for sheet in written] == ["a b", "A B (2)", "x" * 30, "x" * 31, "Sheet5"]
    assert (written[0]["A1"].value, written[0]["A1"].data_type) == ("=A1", "s")


@given(st.text("'=+-@ \tx"))
def test_the_mark_against_formulas_can_be_taken_off_again(text):
    assert export.unescaped(export.csv_cell(text)) == text
    assert not export.csv_cell(text).lstrip().startswith(tuple("=+-@"))


@pytest.mark.parametrize("style", [Format.CSV, Format.JSONL])
def test_no_format_lets_a_page_steer_a_terminal(style, monkeypatch):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "w") as terminal:
        monkeypatch.setattr("sys.stdout", terminal)
        print_rows([{"title": "a\x1b[31mb\x9b0m\rc"}], ["title"], style)
        terminal.flush()
        shown = b""
        while b"c" not in shown or not shown.endswith(b"\n"):
            shown += screen.read(1000)
    assert shown.decode().removeprefix("\ufeff").replace("\r\n", "").isprintable()
