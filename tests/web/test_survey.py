"""A survey from an empty data folder to a corrected report, with real crawls and no command."""

import io
import re
import time
from pathlib import Path
from threading import Event

import openpyxl
import pytest
from lxml import html

from tests.learning.test_page_topics import timetable
from tests.web.documents import document, main_text, texts, titles
from tests.webs import Reply, form, link, page, serving

expect = pytest.importorskip("playwright.sync_api").expect
ODD = "<img id=planted> & =1"
SHEET = f"""Operator,Website,Old website,Region,Note
Valley Lines,http://valley.test/,http://old-valley.test/,North,{ODD}
Hill Coaches,http://hill.test/,,North,
Dale Buses,http://dale.test/,,South,
Lake Ferry,http://lake.test/,,South,
Moor Travel,,,South,
"""


@pytest.fixture
def web(home, monkeypatch):
    with serving() as served:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://{served.address}")
        served.sites = {
            "valley.test": {"/": page(form())},
            "hill.test": {"/": page('<h2>Buy tickets</h2><iframe src="http://seats.test/hill"></iframe>')},
            "seats.test": {"/hill": page(form())},
            "dale.test": {"/": page(link("/book", "Book bus tickets")), "/book": Reply("", 403)},
            "lake.test": {"/": page(link("/book", "Book ferry tickets")), "/book": Reply("", 403)},
        }
        yield served


def upload(site, text, name="operators.csv"):
    return site.post("/sheets", files={"file": (name, text.encode())}).headers["location"]


def wait_for_crawl(site):
    deadline = time.monotonic() + 90
    while document(site.get("/")).xpath("//*[@id='progress']"):
        assert time.monotonic() < deadline
        time.sleep(0.2)


def downloaded(tab, name):
    with tab.expect_download() as download:
        tab.get_by_role("link", name=name).click()
    return Path(download.value.path()).read_bytes()


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)  # the other tests here are on SQLite
def test_from_an_empty_folder_to_a_corrected_report(web, database, empty_site, tab):
    tab.goto("/")
    tab.set_input_files("#file", {"name": "operators.csv", "mimeType": "text/csv", "buffer": SHEET.encode()})
    expect(tab.get_by_role("status")).to_have_text("5 rows · 1 without an address")
    expect(tab.locator("main")).to_contain_text("Addresses come from “Website”. Names come from “Operator”.")
    assert web.hits == []
    tab.get_by_role("button", name="Start the crawl").click()
    expect(tab.locator("#progress")).to_be_visible()
    expect(tab.locator("#progress")).to_be_hidden(timeout=90_000)
    expect(tab.locator("#totals")).to_contain_text("Sell online 2 40%")

    tab.get_by_role("link", name="Check now").click()
    expect(tab.locator("h1")).to_have_text("Dale Buses")
    tab.keyboard.type("s")
    expect(tab.locator("h1")).to_have_text("Lake Ferry")
    tab.keyboard.type("1")
    expect(tab.get_by_role("status")).to_contain_text("Lake Ferry → Own site")
    tab.keyboard.type("unRang 2 times\n6r")  # without waiting for any page
    expect(tab.locator("main")).to_contain_text("Nothing is left to check")

    tab.get_by_role("link", name="Back to the survey").click()
    report = html.fromstring(downloaded(tab, "Report").decode())
    rows = [" ".join(row.text_content().split()) for row in report.xpath("//*[@id='rows']//tbody/tr")]
    assert rows[2:4] == ["Dale Buses Telephone Corrected Rang 2 times", "Lake Ferry Unknown Corrected"]
    assert report.xpath("//*[@id='chart']//rect/@class") == ["as-web", "as-vendor", "as-phone", "as-unknown"]
    assert report.xpath("//@src | //link | //script | //a[not(starts-with(@href, 'http'))]") == []
    headings, *cells = openpyxl.load_workbook(io.BytesIO(downloaded(tab, "Workbook"))).worksheets[0].values
    assert [row[headings.index("sells")] for row in cells] == ["web", "vendor", "phone", "unknown", "unknown"]

    figures = document(empty_site.get("/")).xpath("//main//a[starts-with(@href, '/sites?') or @href = '/sites']")
    counted = [(one.get("href"), found[0]) for one in figures if (found := re.findall(r"\d+", one.text_content()))]
    assert len(counted) > 12
    for address, count in counted:
        assert len(titles(empty_site.get(address))) == int(count), address

    tab.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/sheets", "/sites", "/sites/1", "/sites/3", "/sites/vendors", "/results/1"):
        tab.goto(f"{path}?lang=zh")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360, path
        expect(tab.locator("#planted")).to_have_count(0)


def test_a_crawl_shows_its_rows_stops_goes_on_and_reads_one_row_again(web, empty_site, tab):
    released = Event()
    web.sites["slow.test"] = {"/": lambda _: released.wait(60) and page()}
    tab.goto("/")
    tab.get_by_label("Or paste").fill("http://valley.test/\nhttp://slow.test/")
    tab.get_by_role("button", name="Read it").click()
    tab.get_by_role("button", name="Start the crawl").click()
    expect(tab.locator(".latest li")).to_have_text("http://valley.test Own site", timeout=50_000)
    expect(tab.locator("#progress")).to_contain_text("1 of 2 rows answered")
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator("#undone")).to_contain_text("Interrupted")
    released.set()
    tab.get_by_role("button", name="Go on").click()
    wait_for_crawl(empty_site)

    web.sites["slow.test"], web.hits = {"/": page(form())}, []
    tab.goto("/sites/2")
    tab.get_by_role("button", name="Read it again").click()
    expect(tab.locator("#answer")).to_have_text("It sells online, on its own site.")
    assert {hit.host for hit in web.hits} == {"slow.test"}
    wait_for_crawl(empty_site)
    empty_site.post("/", data={"crawl": "again"})
    wait_for_crawl(empty_site)
    assert web.paths("valley.test") == ["/"]


def test_an_uploaded_address_never_passes_the_address_guard(database, empty_site, formscout):
    with serving() as private:
        address = f"http://{private.address}/"
        private.sites[private.address] = {"/": page(form())}
        empty_site.post(upload(empty_site, address))
        wait_for_crawl(empty_site)
        assert "Private address refused" in main_text(empty_site.get("/sites/1"))
        formscout("nightly", "--delay", 0, "--render", "never")
        assert private.hits == []

        formscout("nightly", "--seeds", address, "--delay", 0, "--render", "never")  # the owner's own word
        assert private.paths(private.address) == ["/"]


@pytest.fixture
def add_sheet(formscout, empty_site, tmp_path):
    """Store rows without a crawl."""

    def add(text=SHEET):
        (tmp_path / "operators.csv").write_text(text)
        formscout("seeds", "add", "operators.csv")

    return add


def test_other_columns_can_be_chosen_and_an_upload_given_up(empty_site):
    waiting = upload(empty_site, SHEET, "../../a\\b.csv")
    chosen = empty_site.get(waiting, params={"column": "Old website"})
    assert texts(chosen, "//h1 | //*[@role='status']") == ["b.csv", "5 rows · 4 without an address"]
    assert texts(empty_site.get(waiting, params={"column": "Region"}), "//*[@role='alert']")
    assert empty_site.post(waiting, data={"topic": "no such"}).status_code == 400
    empty_site.post(f"{waiting}/discard")
    assert empty_site.get(waiting).status_code == empty_site.get("/sheets/*").status_code == 404
    assert empty_site.get("/api/sites").json()["total"] == 0


def test_a_paste_without_addresses_is_kept(empty_site):
    reply = empty_site.post("/sheets", data={"pasted": "no site here"})
    assert texts(reply, "//textarea", 400) == ["no site here"]
    assert "no web address" in texts(reply, "//*[@role='alert']", 400)[0]


def test_a_crawl_that_cannot_start_says_why(empty_site, monkeypatch):
    monkeypatch.setenv("http_proxy", "nonsense://")
    empty_site.post(upload(empty_site, "http://valley.test/"))
    wait_for_crawl(empty_site)
    assert "proxy" in texts(empty_site.get("/"), "//main//*[@role='alert'][not(@hidden)]")[0]


def test_every_cell_is_listed_under_its_heading_and_a_sheet_can_be_removed(empty_site, add_sheet):
    extra = [f"Column {number}" for number in range(12)]
    add_sheet(f"Name,Website,{','.join(extra)}\nValley Lines,valley.test,{','.join('abcdefghijk')},{ODD}\n")
    reply = empty_site.get("/sites")
    cells = dict(zip(texts(reply, "//thead//th"), texts(reply, "//tbody/tr/*"), strict=True))
    assert [cells[heading] for heading in ("Name", *extra)] == ["Valley Lines", *"abcdefghijk", ODD]
    empty_site.post("/sheets/remove", data={"topic": "ticketing", "name": "operators.csv"})
    assert "No sites yet" in main_text(empty_site.get("/sites"))


def test_a_page_from_before_an_edit_corrects_no_other_row(empty_site, add_sheet):
    add_sheet()
    fields = dict(document(empty_site.get("/sites/1")).xpath("//form[contains(@class, 'corrector')]")[0].form_values())
    add_sheet(SHEET.replace("Note\n", "Note\nNew Firm,http://new.test/,,North,\n"))
    assert empty_site.post("/sites/1", data=fields | {"sells": "app"}).status_code == 409
    assert not any(row["correction"] for row in empty_site.get("/api/sites").json()["items"])


def test_the_vendors_page_shows_its_filters_and_can_be_searched(web, empty_site, formscout, add_sheet):
    add_sheet()
    formscout("crawl", "--delay", 0, "--render", "never")
    narrowed = empty_site.get("/sites/vendors?q=dale")
    assert "Search: dale × No platform fits" in main_text(narrowed)
    (without,) = document(narrowed).xpath("//*[contains(@class, 'filters')]/a/@href")
    vendors = empty_site.get(without)
    assert titles(empty_site.get("/sites/vendors?vendor=seat")) == ["seats.test"]
    sites = [titles(empty_site.get(address)) for address in document(vendors).xpath("//a[@data-row]/@href")]
    assert sites == [["Hill Coaches"], ["Valley Lines"]]  # the vendor's, and the copy of its product
    assert empty_site.get("/api/totals?by=Region").json()["items"][1]["vendor"] == 1
    assert empty_site.get("/api/sites/2").json()["channels"][0]["vendor"] == "seats.test"


def test_a_topic_of_pages_is_surveyed_beside_another_and_its_results_are_marked(web, empty_site, formscout, add_sheet):
    add_sheet()
    web.sites = {"hill.test": {"/": timetable()}, "dale.test": {"/": page()}, "lake.test": {"/": page(title="Lake")}}
    formscout("crawl", "--topic", "timetables", "--seeds", "operators.csv", "--delay", 0, "--render", "never")
    assert len(titles(empty_site.get("/sites", follow_redirects=True))) == 5  # each row once
    survey = empty_site.get("/?topic=timetables")
    assert texts(survey, "//*[@id='totals']/*") == ["Sites 5", "Found 1 20%"]
    (found_in_north,) = document(survey).xpath("//*[@id='groups']//a/@href[contains(., 'verdict=found')]")
    assert titles(empty_site.get(found_in_north)) == ["Hill Coaches"]

    result = empty_site.get("/results/1")
    row = empty_site.get(document(result).xpath("//*[@id='offers']//a/@href")[0], follow_redirects=True)
    assert texts(row, "//h1 | //*[@id='answer']") == ["Hill Coaches", "Timetables · Found"]
    review, (score,) = empty_site.get("/review/1"), texts(result, "//*[@class='score']")
    assert "Departs Arrives 6:10" in texts(review, "//*[@class='outline']")[0]
    assert f"Score {score}," in main_text(review)
    tried = empty_site.post("/try", data={"topic": "timetables", "html": timetable()})
    for reply in (survey, result, row, review, tried, empty_site.get(found_in_north)):
        assert not re.search(r"\b(forms?|fields|vendors?)\b", main_text(reply), re.IGNORECASE), reply.url
    lists = [formscout(name, "--topic", "timetables").stdout for name in ("sites", "results")]
    lists += [empty_site.get(f"{path}?topic=timetables").text for path in ("/export.csv", "/sites/export.csv")]
    assert all("hill.test" in text and not re.search("sells|purpose", text) for text in lists)
    assert '"purpose": null' in formscout("results", "--topic", "timetables", "--format", "jsonl").stdout
    empty_site.post("/review/1", data={"answer": "wrong"})
    assert titles(empty_site.get(found_in_north)) == []


def test_an_edited_sheet_takes_the_place_of_its_upload_and_keeps_a_correction(web, empty_site):
    empty_site.post(upload(empty_site, SHEET))
    fields = dict(document(empty_site.get("/sites/5")).xpath("//form[contains(@class, 'corrector')]")[0].form_values())
    empty_site.post("/sites/5", data=fields | {"sells": "app"})
    empty_site.post(upload(empty_site, SHEET.replace("Dale Buses,http://dale.test/,,South,\n", "")))
    empty_site.post("/", data={"crawl": "stop"})
    wait_for_crawl(empty_site)
    assert titles(empty_site.get("/sites")) == ["Valley Lines", "Hill Coaches", "Lake Ferry", "Moor Travel"]
    assert titles(empty_site.get("/sites?sells=app&corrected=true")) == ["Moor Travel"]
