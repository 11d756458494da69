from datetime import date
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

from crawler.seeds import workbooks
from crawler.seeds.seed_lists import read_seeds, read_sheet
from recognition.errors import InputError

A, B = "https://a.test/", "https://b.test/"


@pytest.fixture
def read_book(tmp_path):
    def read(change=lambda book: None, **worksheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in worksheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        change(book)
        book.save(tmp_path / "sheet.xlsx")
        return read_seeds(str(tmp_path / "sheet.xlsx"))

    return read


@pytest.fixture(params=["csv", "xlsx"])
def read(request, read_book, tmp_path):
    def read(rows):
        if request.param == "xlsx":
            return read_book(One=rows)
        (tmp_path / "sheet.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), "utf-8")
        return read_seeds(str(tmp_path / "sheet.csv"))

    return read


def summary(found):
    return [(*row.cells.values(), [seed.url for seed in row.seeds]) for row in found.rows]


@pytest.mark.parametrize(
    "top",
    [
        [["序号", "车站", "网址"]],
        [["全省网站摸底表（来源：jtt.test）"], ["填报单位：省厅", "", "日期：2026"], [], ["序号", "车站", "网站"]],
        [["Liste des gares"], ["N°", "Gare", "Adresse"]],
        [["#", "Állomás", "Honlap"]],
    ],
)
def test_every_row_below_the_header_keeps_its_cells(read, top):
    found = read(
        [*top, [1, "菊城", "暂无网址"], [2, "Trip.com", "a.test"], top[-1], [3, "乙", "a.test b.test"], [4, "丙", ""]]
    )
    assert list(next(iter(found.rows)).cells) == top[-1]
    assert summary(found) == [
        ("1", "菊城", "暂无网址", []),
        ("2", "Trip.com", "a.test", [A]),
        ("3", "乙", "a.test b.test", [A, B]),
        ("4", "丙", "", []),
    ]
    assert [seed.url for seed in found.seeds] == [A, B]


def test_columns_without_a_heading_of_their_own_go_by_their_letter(read):
    assert next(iter(read([["Note", "Note", "URL", ""], ["x", "y", "a.test", "z"]]).rows)).cells == {
        "Note": "x",
        "Note (B)": "y",
        "URL": "a.test",
        "D": "z",
    }
    assert summary(read([[1, "North", "none"], [2, "South", "a.test"]]))[0] == ("1", "North", "none", [])


def test_a_plain_list_is_no_sheet(read):
    found = read([["a.test"], ["b.test"]])
    assert (len(found.seeds), found.is_sheet) == (2, False)


def test_numbers_and_dates_read_as_they_are_shown(read_book):
    found = read_book(One=[["a", "b", "c", "d", "url"], [13800138000, 0.1 + 0.2, date(2026, 3, 1), "0571", "a.test"]])
    assert summary(found) == [("13800138000", "0.3", "2026-03-01", "0571", "a.test", [A])]


def test_a_hyperlink_counts_unless_its_cell_shows_an_address(read_book):
    def link(book):
        book["One"]["B2"].hyperlink = A
        book["One"]["B3"].hyperlink = "http://typed-over.test/"

    formula = '=HYPERLINK("http://c.test/?a=1&b=2","open")'
    found = read_book(link, One=[["站", "网址"], ["甲", "点击进入"], ["乙", "b.test"], ["丙", formula], ["丁", "无"]])
    assert [row[-1] for row in summary(found)] == [[A], [B], ["http://c.test/?a=1&b=2"], []]


def test_merged_cells_belong_to_each_of_their_rows(read_book):
    def merge(book):
        for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:D4", "A5:A6", "C5:C6"):
            book["One"].merge_cells(cells)

    header = [["摸底表"], ["地市", "车站", "网站情况"], [None, None, "网址", "备注"], ["一、浙北"]]
    found = read_book(merge, One=[*header, ["杭州", "东站", "a.test", "新"], [None, "西站"]])
    assert list(next(iter(found.rows)).cells) == ["地市", "车站", "网址", "备注"]
    assert summary(found) == [("杭州", "东站", "a.test", "新", [A]), ("杭州", "西站", "a.test", "", [A])]


def test_each_worksheet_that_lists_sites_is_read(read_book):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    found = read_book(
        hide,
        Notes=[["How to fill this in"], ["See http://help.test/"]],
        North=[["Name", "URL"], ["N", "a.test"]],
        Old=[["Name", "URL"], ["O", "old.test"]],
        Hills=[["Name", "URL"], ["H", "none"]],
        South=[["Web", "Stop"], ["b.test", "S"]],
    )
    assert [row.worksheet for row in found.rows] == ["North", "Hills", "South"]
    assert summary(found) == [("N", "a.test", [A]), ("H", "none", []), ("b.test", "S", [B])]
    assert "Notes: left out" in found.problems[0]
    assert "Hills, line 2" in found.problems[1]


def test_a_workbook_that_cannot_be_read_says_why(read_book, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        read_book(lambda book: book["One"].cell(2**20, 2**14, "x"), One=[["a.test"]])
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "sheet.xlsx").read_bytes()[:900])
    with pytest.raises(InputError, match="damaged"):
        read_seeds(str(tmp_path / "cut.xlsx"))
    (tmp_path / "page.xls").write_text('<html xmlns="http://www.w3.org/TR/REC-html40"><table><td>a.test')
    with pytest.raises(InputError, match="a web page"):
        read_seeds(str(tmp_path / "page.xls"))
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_book(One=[["a.test"]])


def test_an_opendocument_workbook_has_its_merges_and_hyperlinks(tmp_path):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'

    covered = "<table:covered-table-cell/>"
    rows = [
        cell("Region") + cell("Station") + cell("Website"),
        cell("Coast", 'table:number-columns-spanned="3"') + covered * 2,
        cell("North", 'table:number-rows-spanned="2"') + cell("Aby") + cell(f'<text:a xlink:href="{A}">open</text:a>'),
        covered + cell("Bro") + cell("here", f'table:formula="of:=HYPERLINK(&quot;{B}&quot;;&quot;here&quot;)"'),
    ]
    spaces = [
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    ]
    with ZipFile(tmp_path / "s.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {" ".join(spaces)} xmlns:xlink="http://www.w3.org/1999/xlink">'
            '<office:body><office:spreadsheet><table:table table:name="One">'
            '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert summary(read_seeds(str(tmp_path / "s.ods"))) == [
        ("North", "Aby", "open", [A]),
        ("North", "Bro", "here", [B]),
    ]


@pytest.mark.parametrize(
    ("header", "cells", "seeds"),
    [
        ("provider,website,license_url,logo_url,facebook_url", "X,a.test,c.test/by,d.test/x.png,e.test/x", [A]),
        ("Name,Permit URL,Homepage", "X,c.test,a.test", [A]),
        ("Name,URL,Booking URL,Source URL", "X,a.test,b.test,c.test", [A, B]),
        ("名称,数据来源网址,官网,备用网址,微博链接", "甲,c.test,a.test,b.test,d.test", [A, B]),
        ("agency_name,agency_fare_url,agency_url", "X,https://c.test/,a.test", [A]),
        ("Név,Kép,Cím", "X,http://c.test/x.png,a.test", [A]),
        ("Name,Licence,Where", "X,c.test,a.test", [A]),
        ("Name,URL,Permit URL", "X,a.test,c.test", [A]),
        ("Name,Website (source: register),Notes", "X,a.test,c.test", [A]),
        ("Stop.Name,Web.Site", "X,a.test", [A]),
        ("S.No,Name,Website", "1,X,a.test", [A]),
        ("Sr.No,Állomás,Cím", "1,X,a.test", [A]),
        ("operator.name,contact.website", "X,a.test", [A]),
        ("agency.id,agency.name,urls.link", "7,X,https://a.test/", [A]),
    ],
)
def test_only_the_operators_own_columns_give_seeds(read, header, cells, seeds):
    found = read([header.split(","), cells.split(",")])
    assert summary(found) == [(*cells.split(","), seeds)]
    assert found.columns[0].headings == header.split(",")


@pytest.mark.parametrize(
    "lines",
    [
        "Web Bus,a.test|Y,b.test",
        "Name,URL|X,a.test|b.test",
        "No,Name,Town,URL|1,X,,a.test|2,Y,b.test",
        "X,a.test|b.test",
    ],
)
def test_a_first_row_is_not_taken_for_a_header_nor_a_short_one_lost(lines):
    assert [seed.url for seed in read_sheet(lines.replace("|", "\n").encode(), Path("s.csv")).seeds] == [A, B]


def test_a_row_without_a_site_does_not_take_its_licence_for_one(read):
    found = read([["Name", "Licence URL", "Website"], ["X", "c.test", ""], ["Y", "c.test", "a.test"]])
    assert [row[-1] for row in summary(found)] == [[], [A]]
    assert found.columns[0][2:] == (["Website"], ["Licence URL"], "Name")
    assert found.first_problems()[0].endswith("from Website, names from Name. Not used: Licence URL; --column chooses.")


@pytest.mark.parametrize(
    "header",
    [
        "City,Contact name,Name,URL",
        "Code,Notes,agency_name,URL",
        "地市,负责人,企业名称,网址",
        "Mode,Owner,Operator,URL",
    ],
)
def test_a_heading_that_says_name_names_the_row(read, header):
    rows = [[f"Town {letter}", f"Person {letter}", "96520 Bus", "a.test"] for letter in "abc"]
    assert {row.name for row in read([header.split(","), *rows]).rows} == {"96520 Bus"}


def test_a_total_is_no_operator_but_a_name_with_a_hash_or_that_word_is(read):
    rows = [["#1 Coaches", "a.test"], ["#Ride", ""], ["# 2 Bus", "b.test"], ["Total Travel", ""], ["Total", "b.test"]]
    found = read([["Name", "URL"], *rows, ["# checked in May", ""], ["小计", 2], ["Total:", "5 operators"]])
    assert [row.name for row in found.rows] == [name for name, _ in rows]
    assert found.problems[-1] == "line 9: left out, since it is a total"


@pytest.mark.parametrize("top", [0, 1, 3])
def test_a_stray_wide_row_widens_no_other(read, top):
    rows = [["Name", "URL"], ["X", "a.test"], ["Y", "b.test"]]
    rows.insert(top + (top == 0), ["Z", "a.test" * (top > 0), *"x" * 500])
    found = read(rows)
    assert sorted(len(row.cells) for row in found.rows)[:2] == [2, 2]
    assert len(found.columns[0].headings) < 70
    assert sum("".join(row.cells.values()).count("x") for row in found.rows) == 500
    assert "kept as one" in found.problems[0]


def test_a_hyperlink_that_is_built_from_parts_gives_no_address(read_book):
    formulas = ['=HYPERLINK("http://c.test/?id="&A3,"open")', '=HYPERLINK(CONCAT("http://c.test/",A4))']
    found = read_book(One=[["Name", "URL"], ["X", "a.test"], *(["Y", formula] for formula in formulas)])
    assert [seed.url for seed in found.seeds] == [A]


def test_a_table_may_stand_anywhere_on_its_worksheet(read_book):
    def link(book):
        book["One"]["D5"].hyperlink = A

    found = read_book(link, One=[[], [], [], [None, None, "Name", "URL"], [None, None, "X", "open"]])
    assert [(row.line, row.cells, row.links) for row in found.rows] == [(5, {"Name": "X", "URL": "open"}, {"URL": A})]
