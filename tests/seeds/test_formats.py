"""Each kind of file that operators are listed in, and the kinds that are refused."""

import gzip
import json
from contextlib import suppress
from datetime import date
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from crawler.seeds import formats
from crawler.seeds.seed_lists import read_seeds, read_sheet
from recognition.errors import InputError

OPERATORS = [{"name": "Alder Bus", "website": "https://a.test/"}, {"name": "Birch Bus", "website": "https://b.test/"}]
NAMED = [(operator["name"], [operator["website"]]) for operator in OPERATORS]
AGENCIES = "agency_id,agency_name,agency_url,agency_fare_url\n1,Alder Bus,https://a.test/,https://shop.test/a\n"


def named(data, name="list"):
    data = data.encode() if isinstance(data, str) else data
    return [(row.name, [seed.url for seed in row.seeds]) for row in read_sheet(data, Path(name)).rows]


def zipped(parts):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(*cells, **options):
    """Return a workbook with one operator, followed by cells that each have a value and a number format."""
    file = BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Name", "URL", *(f"c{number}" for number in range(len(cells)))])
        sheet.write_row(1, 0, ["Alder Bus", "a.test"])
        for column, (value, code) in enumerate(cells, 2):
            sheet.write(1, column, value, book.add_format({"num_format": code}))
    return file.getvalue()


def ods(rows, styles=""):
    kinds = {name: name for name in ("office", "table", "text", "style")} | {"number": "datastyle"}
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{to}:1.0"' for name, to in kinds.items())
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles><office:body>"
        f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet></office:body>'
        "</office:document-content>"
    )
    mime = "application/vnd.oasis.opendocument.spreadsheet"
    return {"mimetype": mime, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}


def ods_row(*texts, more=""):
    cells = (f'<table:table-cell office:value-type="string"><text:p>{t}</text:p></table:table-cell>' for t in texts)
    return f"<table:table-row>{''.join(cells)}{more}</table:table-row>"


def only_row(data):
    [row] = read_sheet(data, Path("book")).rows
    return row


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(OPERATORS, indent=2),
        f"// from c.test\n```json\n{json.dumps(OPERATORS, indent=2)}\n```",
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, OPERATORS)),
        json.dumps({"licence": "https://c.test/", "links": ["https://d.test/"] * 5, "data": OPERATORS}),
        json.dumps({"feeds": [{"urls": {"static": "https://c.test/x"}, "operators": [each]} for each in OPERATORS]}),
        json.dumps({"features": [{"geometry": {"coordinates": [1, 2]}, "properties": each} for each in OPERATORS]}),
        json.dumps({each["name"][0]: each for each in OPERATORS}),
        json.dumps([{"name": each["name"], "contact": {"website": [each["website"]]}} for each in OPERATORS]),
        json.dumps({each["name"]: each["website"] for each in OPERATORS}),
        json.dumps({"homepage": "https://c.test/", "records": OPERATORS}),
        json.dumps([each | {"routes": [{"website": "https://c.test/1"}] * 3} for each in OPERATORS]),
        json.dumps([["name", "website"], *(list(each.values()) for each in OPERATORS)]),
    ],
)
def test_json_records_are_read_by_their_fields(text):
    assert named(text) == NAMED


def test_json_may_be_one_record_or_a_list_of_addresses():
    assert named(json.dumps(OPERATORS[0])) == NAMED[:1]
    assert named('["https://a.test/", "b.test"]') == [(None, ["https://a.test/"]), (None, ["https://b.test/"])]


@pytest.mark.parametrize("folder", ["", "feed/"])
def test_a_gtfs_feed_of_any_size_gives_its_agencies(tmp_path, monkeypatch, folder):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 1000 if folder else 10_000)
    (tmp_path / "gtfs.zip").write_bytes(zipped({f"{folder}stops.txt": "x" * 2000, f"{folder}agency.txt": AGENCIES}))
    found = read_seeds(str(tmp_path / "gtfs.zip"))
    [row] = found.rows
    assert (row.name, [seed.url for seed in found.seeds]) == NAMED[0]
    assert row.cells["agency_fare_url"] == "https://shop.test/a"


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.csv", b"%PDF-1.4\nhttps://a.test/", "application/pdf"),
        ("a.csv", gzip.compress(bytes(range(256)), mtime=0), "gzip"),
        ("a.txt", b"{\\rtf1 https://a.test/ }", "a document"),
        ("a.txt", b"operators:\n- name: A\n  url: https://a.test/", "YAML"),
        ("a.toml", b'url = "https://a.test/"', "settings"),
        ("a.txt", b'var all = [{"url": "https://a.test/"}]', "not valid JSON"),
        ("a.txt", b'<kml xmlns="http://a.test/">', "XML"),
        ("a.xls", "<html><td>a.test".encode("utf-16"), "a web page"),
        ("a.json", b'[{"url": "a.test"},\n{"url": ', r"not valid JSON \(line 2"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.zip", zipped({"notes.txt": "a.test"}), "no workbook or GTFS agency.txt"),
        ("a.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "a document"),
        ("a.ods", zipped(ods("") | {"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_other_file_is_refused_by_name(name, data, words):
    with pytest.raises(InputError, match=words):
        named(data, name)


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_date_is_read_in_any_format_and_an_absurd_one_stays_a_number(from_1904):
    day = date(2026, 3, 1)
    cells = [(day, 31), (day, 'yyyy"年"m"月"'), (1e300, "[h]:mm"), (13800138000, 14), (7, "0000"), (7, '0 "days"')]
    row = only_row(xlsx(*cells, date_1904=from_1904))
    assert list(row.cells.values())[2:5] == ["2026-03-01", "2026-03-01", "1e+300"]
    assert list(row.cells.values())[5:] == ["13800138000", "0007", "7"]
    assert row.numbers["c0"] == (46082, 31)


@pytest.mark.parametrize(("usual", "odd"), [("/", "\\"), ("sheet1", "Sheet1")])
def test_a_workbook_may_name_its_parts_oddly(usual, odd):
    with ZipFile(BytesIO(xlsx((0.5, "0%")))) as book:
        row = only_row(zipped({name.replace(usual, odd): book.read(name) for name in book.namelist()}))
    assert (row.name, row.numbers) == ("Alder Bus", {"c0": (0.5, "0%")})


def test_a_number_that_is_not_finite_is_text():
    with ZipFile(BytesIO(xlsx((0.125, "0%")))) as book:
        row = only_row(zipped({name: book.read(name).replace(b"0.125", b"1e999") for name in book.namelist()}))
    assert (row.cells["c0"], row.numbers) == ("inf", {})


def test_an_xls_has_its_formats_and_merges_and_may_be_sparse():
    book, file = xlwt.Workbook(), BytesIO()
    sheet = book.add_sheet("One")
    sheet.write_merge(0, 0, 0, 2, "Operators")
    for row, cells in enumerate([["Name", "URL", "Since"], ["Alder Bus", "a.test"]], 1):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.write(2, 2, date(2026, 3, 1), xlwt.easyxf(num_format_str="DD.MM.YYYY"))
    sheet.write(65535, 255, "x")
    book.save(file)
    first, stray = read_sheet(file.getvalue(), Path("a.xls")).rows
    assert (first.cells["Since"], first.numbers, stray.line) == ("2026-03-01", {"Since": (46082, "DD.MM.YYYY")}, 65536)


def test_a_workbook_with_a_password_is_refused_as_such():
    book, file = xlwt.Workbook(), BytesIO()
    book.add_sheet("One").write(0, 0, "a.test")
    book.save(file)
    interface, filepass = b"\xe1\x00\x02\x00", b"\x2f\x00\x02\x00"  # the starts of two records
    stream, wrapped = "Workbook".ljust(16, "\0").encode("utf-16-le"), "EncryptedPackage".encode("utf-16-le")
    for data in (file.getvalue().replace(interface, filepass), file.getvalue().replace(stream, wrapped)):
        with pytest.raises(InputError, match="password"):
            only_row(data)


def test_an_ods_has_its_formats_and_is_refused_if_it_reaches_too_far():
    styles = (
        '<number:number-style style:name="N1"><number:number number:decimal-places="2" number:grouping="true"/>'
        '</number:number-style><style:style style:name="ce1" style:data-style-name="N1"/>'
    )
    amount = '<table:table-cell table:style-name="ce1" office:value-type="float" office:value="1200.5"/>'
    day = '<table:table-cell office:value-type="date" office:date-value="2026-03-01"/>'
    rows = ods_row("Name", "URL", "Fare", "Since") + ods_row("Alder Bus", "a.test", more=amount + day)
    assert only_row(zipped(ods(rows, styles))).numbers == {"Fare": (1200.5, "#,##0.00"), "Since": (46082, "yyyy-mm-dd")}
    repeated = ods_row(*"x" * 20).replace("<table:table-row", '<table:table-row table:number-rows-repeated="999998"')
    with pytest.raises(InputError, match="reaches to K1000000"):
        only_row(zipped(ods(rows + repeated)))


@pytest.mark.parametrize(
    ("encoding", "header", "name"),
    [
        ("cp950", "名稱,網址", "國光客運"),
        ("cp932", "事業者名,ホームページ", "東京バス"),
        ("cp949", "이름,홈페이지", "서울고속"),
        ("cp1251", "название,сайт", "Автовокзал Твери"),
    ],
)
def test_names_are_kept_in_any_code_page(encoding, header, name):
    assert named(f"{header}\n{name},a.test\n{name}2,b.test\n".encode(encoding))[0] == (name, ["https://a.test/"])


_JSON_TEXTS = st.sampled_from(["name", "url", "a.test", "", "columns", "verdict", "links", "\ud800"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | _JSON_TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_JSON_TEXTS, inner, max_size=3),
)


@given(_JSON)
def test_any_json_gives_rows_or_a_clear_error(value):
    with suppress(InputError):
        assert any(seeds for _, seeds in named(json.dumps(value), "a.json"))
