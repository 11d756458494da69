"""What becomes of the user's rows as sheets are given, edited and given again."""

import json
from datetime import datetime

import openpyxl
import pytest
from sqlalchemy import text

from recognition.errors import InputError
from storage.connections import new_engine, parse_address
from storage.migrations import migrate

THREE = "甲,a.test", "乙,b.test", "丙,c.test"


def names(rows, *words):
    return [row["name"] or row["seed"] for row in rows(*words)]


def seeds(rows):
    return sorted(row["site"] for row in rows(command="seeds"))


def test_each_row_is_listed_in_the_users_order(database_url, run, give, rows):
    run("seeds", "add", "z.test", "y.test", "a.test")
    give("s.csv", "乙,b.test", "菊城,暂无", "甲东,a.test", "甲西,a.test；c.test")
    assert [(row["columns"].get("车站"), row["seed"], row["verdict"]) for row in rows()] == [
        ("乙", "https://b.test/", "unfinished"),
        ("菊城", None, "no_address"),
        ("甲东", "https://a.test/", "unfinished"),
        ("甲西", "https://a.test/", "unfinished"),
        (None, "https://z.test/", "unfinished"),
        (None, "https://y.test/", "unfinished"),
    ]
    assert names(rows, "甲", "C.TEST") == ["甲西"]
    assert names(rows, "甲東") == ["甲东"]
    assert names(rows, "--verdict", "no_address") == ["菊城"]
    run("seeds", "remove", "a.test")
    assert [row["seeds"] for row in rows("甲")] == [["https://c.test/"]]
    run("seeds", "add", "s.csv")
    assert names(rows, "甲") == ["甲东", "甲西"]


def test_an_edited_sheet_replaces_its_rows_and_keeps_its_place(database_url, give, rows):
    give("one.csv", *THREE)
    give("two.csv", "丁,c.test")
    assert "no longer seeds: 1" in give("one.csv", "新,n.test", "甲,a.test", "乙,bb.test")
    assert names(rows) == ["新", "甲", "乙", "丁"]
    assert seeds(rows) == ["a.test", "bb.test", "c.test", "n.test"]
    assert names(rows, "--sheet", "two.csv") == ["丁"]


def test_a_copy_that_was_edited_or_moved_is_the_same_sheet(give, rows, tmp_path):
    give("s.csv", *THREE)
    assert "takes the place" in give("s-v2.csv", *THREE[:2], "丙,cc.test", "丁,d.test")
    (tmp_path / "s-v2.csv").unlink()
    give("done/final.csv", *THREE[:2], "丁,d.test")
    assert [(row["sheet"], row["name"]) for row in rows()] == [("final.csv", name) for name in "甲乙丁"]
    assert seeds(rows) == ["a.test", "b.test", "d.test"]


@pytest.mark.parametrize(
    ("file", "lines"), [("south/s.csv", ["丁,d.test"]), ("s.csv", ["丁,d.test"]), ("part.csv", THREE[:2])]
)
def test_another_sheet_loses_no_row_of_the_first(give, rows, file, lines):
    give("s.csv", *THREE)
    give(file, *lines)
    assert names(rows) == [line[0] for line in (*THREE, *lines)]


def test_a_sheet_is_removed_by_its_name_even_once_the_file_is_gone(run, give, rows, tmp_path):
    give("one.csv", *THREE, "菊城,")
    give("two.csv", "丁,c.test")
    (tmp_path / "one.csv").unlink()
    assert run("seeds", "remove", "one.csv").err == "Removed 2 seeds.\n"
    assert (names(rows), seeds(rows)) == (["丁"], ["c.test"])


def test_an_export_has_the_users_columns_first_and_can_be_given_again(run, give, rows, tmp_path):
    give("s.csv", "1,=甲,a.test,旧站", "2,菊城,,", header="序号,车站,网址,reason")
    run("sites", "--export", "out.xlsx")
    header, *cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert header[:6] == ("序号", "车站", "网址", "reason (sheet)", "seed", "sells")
    assert [(*row[:5], row[header.index("verdict")]) for row in cells] == [
        (1, "=甲", "a.test", "旧站", "https://a.test/", "unfinished"),
        (2, "菊城", None, None, None, "no_address"),
    ]
    run("seeds", "add", "out.xlsx")
    assert [list(row["columns"].values()) for row in rows()] == [["1", "=甲", "a.test", "旧站"], ["2", "菊城", "", ""]]


@pytest.mark.parametrize("export", ["out.xlsx", "out.csv"])
def test_an_export_keeps_the_addresses_behind_hyperlinks(run, rows, tmp_path, export):
    book = openpyxl.Workbook()
    for row in (["Gare", "Site web"], ["Brest", "voir"], ["Metz", '=HYPERLINK("http://b.test/gare")']):
        book.active.append(row)
    book.active["B2"].hyperlink = "http://a.test/?id=1&l=fr"
    book.save(tmp_path / "in.xlsx")
    run("seeds", "add", "in.xlsx")
    run("sites", "--export", export)
    assert "takes the place of" in run("seeds", "add", export).err
    assert [row["seed"] for row in rows()] == ["http://a.test/?id=1&l=fr", "http://b.test/gare"]


@pytest.mark.parametrize(
    ("words", "message"),
    [(["-o", "s.csv"], "it is your sheet"), (["--verdict", "no"], "not a verdict"), (["--sheet", "x"], "are: s.csv")],
)
def test_a_mistake_is_refused_and_loses_nothing(run, give, tmp_path, words, message):
    give("s.csv", *THREE)
    with pytest.raises(InputError, match=message):
        run("sites", *words)
    assert (tmp_path / "s.csv").read_text("utf-8").endswith("c.test")


@pytest.mark.parametrize(
    "words", [("results", "-o"), ("sites", "-o"), ("crawl", "--export"), ("topic", "export", "hotels")]
)
def test_no_output_replaces_a_file_that_seeds_came_from(run, give, tmp_path, words):
    give("old.csv", *THREE)
    give("new.csv", *THREE)
    give("plain.csv", "b.test", header="a.test")
    (tmp_path / "link.csv").symlink_to("new.csv")
    for name in ("old.csv", "new.csv", "plain.csv", "link.csv"):
        with pytest.raises(InputError, match="it is your sheet"):
            run(*words, name)
        assert (tmp_path / name).read_text("utf-8").endswith(".test")


def test_a_crawl_does_not_export_over_the_seeds_that_it_is_given(run, tmp_path):
    (tmp_path / "s.csv").write_text("a.test")
    with pytest.raises(InputError, match="it is your sheet"):
        run("crawl", "--seeds", "s.csv", "--export", tmp_path / "s.csv")


def test_a_workbook_comes_back_with_its_types_formats_and_worksheets(database_url, run, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Id", "Name", "URL", "Fare", "Since", "Open"])
    book.active.append(["1001", "North", "a.test", 1234567890.5, datetime.fromisoformat("2026-03-01"), True])
    book.active["D2"].number_format, book.active["E2"].number_format = '#,##0.00 "€"', "dd.mm.yyyy"
    book.create_sheet("Ferries").append(["Web", "Operator"])
    book["Ferries"].append(["b.test", "South"])
    book.save(tmp_path / "in.xlsx")
    run("seeds", "add", "in.xlsx", "lone.test")
    run("sites", "--export", "out.xlsx")
    out = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert out.sheetnames == ["Sheet", "Ferries", "seeds", "Totals"]
    for sheet in book:
        for cell in (cell for row in sheet for cell in row):
            copy = out[sheet.title][cell.coordinate]
            assert (copy.value, copy.data_type, copy.number_format) == (cell.value, cell.data_type, cell.number_format)


def test_a_text_files_amounts_and_dates_become_numbers_but_its_codes_do_not(run, give, tmp_path):
    give("s.csv", "1001,17,甲,a.test,1.50,2026-03-01", "0001,18,乙,b.test,-2,", header="No,agency_id,Name,URL,Fare,Day")
    run("sites", "--export", "out.xlsx")
    _, first, second = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in first[:6]] == [
        "1001",
        "17",
        "甲",
        "a.test",
        1.5,
        datetime.fromisoformat("2026-03-01"),
    ]
    assert (first[4].number_format, second[4].value) == ("0.00", -2)


@pytest.mark.parametrize("export", ["out.csv", "out.xlsx", "out.jsonl"])
def test_an_export_replaces_all_its_sheets_whatever_their_cells_hold(run, give, rows, export):
    give("one.csv", "=甲,a.test,+86 571,'-x", "@乙,,-1,", header="Name,URL,Phone,seed")
    give("two.csv", "丁,d.test")
    before = [(row["seed"], {key: cell for key, cell in row["columns"].items() if cell}) for row in rows()]
    run("sites", "--export", export)
    assert run("seeds", "add", export).err.count("takes the place of") == 2
    assert [(row["seed"], {key: cell for key, cell in row["columns"].items() if cell}) for row in rows()] == before


def test_sheets_of_one_name_stay_apart(database_url, run, give, rows):
    give("north/s.csv", "甲,a.test")
    give("south/s.csv", "乙,b.test")
    assert [row["sheet"] for row in rows()] == ["north/s.csv", "south/s.csv"]
    assert names(rows, "--sheet", "./south/s.csv") == ["乙"]
    with pytest.raises(InputError, match=r"north/s\.csv or south/s\.csv"):
        run("seeds", "remove", "s.csv")
    run("seeds", "remove", "north/s.csv")
    assert [(row["sheet"], row["name"]) for row in rows()] == [("s.csv", "乙")]


def test_a_chosen_column_is_remembered_for_the_sheet_and_its_export(run, give, rows):
    assert "Not used: Shop" in give("s.csv", "甲,a.test,b.test", header="Name,Website,Shop")
    with pytest.raises(InputError, match="no column 'Store'; its columns are Name, Website, Shop"):
        run("seeds", "add", "s.csv", "--column", "Store")
    run("seeds", "add", "s.csv", "--column", "shop")
    give("s.csv", "甲,a.test,b.test,new", header="Name,Website,Shop,Note")
    run("sites", "--export", "out.csv")
    run("seeds", "add", "out.csv")
    assert (seeds(rows), names(rows)) == (["b.test"], ["甲"])


def test_a_password_is_in_no_listing(run, give):
    give("s.csv", "甲,http://ann:sesame@a.test/,see ftp://ann:sesame@b.test", header="Name,URL,Note")
    assert "sesame" not in run("sites", "--format", "jsonl").out


def test_the_sheets_of_the_last_release_keep_their_rows(database_url, run, tmp_path):
    (tmp_path / "s.xlsx").write_text("mine")
    with new_engine(parse_address(database_url)).begin() as connection:
        migrate(connection, "0008")
        sheet = "INSERT INTO sheets VALUES (1, 'ticketing', 's.xlsx', :path, '', '[\"Fare\", \"URL\", \"Web\"]')"
        connection.execute(text(sheet), {"path": str(tmp_path / "s.xlsx")})
        row = (
            "INSERT INTO site_rows (place, stale, topic, origin, verdict, search_text, worksheet, seeds, cells) "
            "VALUES (1, false, 'ticketing', 'user', 'no_address', :found, :worksheet, '[]', :cells)"
        )
        for worksheet, cells in {"N": {"Fare": "7", "URL": "-"}, "S": {"Web": "ftp://ann:sesame@a.test"}}.items():
            connection.execute(text(row), {"worksheet": worksheet, "cells": json.dumps(cells), "found": str(cells)})
    run("sites", "--export", "out.xlsx")
    north, south, _ = (list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx"))
    assert (north[0][:3], north[1][:2], south[1][0]) == (("Fare", "URL", "seed"), (7, "-"), "ftp://a.test")
    with pytest.raises(InputError, match="it is your sheet"):
        run("results", "-o", "s.xlsx")
