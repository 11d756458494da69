"""What becomes of the user's rows as sheets are given, edited and given again."""

import openpyxl
import pytest

from recognition.errors import InputError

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
    assert header[:8] == ("序号", "车站", "网址", "reason (sheet)", "seed", "verdict", "reason", "evidence")
    assert [row[:6] for row in cells] == [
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
