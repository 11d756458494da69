import shlex

import pytest

from crawler.monitor.saving import save_matches
from recognition.judge import judge
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from tests.web.documents import document, texts, titles

PAGE = """<title>Bus tickets</title><form action="/find" method="post"><input type="hidden" name="csrf" value="9f">
<p><label>From <select name="a"><option value="1">York<option value="2">&lt;b&gt;Hull</select></label>
<p><label>To <input name="b" required></label><p><label>Travel date <input name="c" placeholder="dd/mm/yyyy"></label>
<button>Search buses</button></form>"""


@pytest.fixture
def form_site(sqlite, empty_site, tmp_path):
    page, topic = parse_page(PAGE, url="http://bus.test/"), load_topic("ticketing", tmp_path)
    save_matches(sqlite, topic, page.url, page, judge(page, topic))
    return empty_site


def test_a_results_page_describes_the_controls(form_site):
    [card] = texts(form_site.get("/results/1"), "//*[@id='controls']")
    for words in ("DD/MM/YYYY", "Fetch it fresh", "<b>Hull 2", "required"):
        assert words in card


def test_the_request_follows_the_inputs_and_can_be_copied(form_site, tab):
    expect = pytest.importorskip("playwright.sync_api").expect
    tab.context.grant_permissions(["clipboard-read"])
    tab.goto("/results/1")
    tab.get_by_label("Origin").select_option("<b>Hull")
    tab.get_by_label("Destination").fill("O'Hare")
    tab.get_by_label("Date").fill("2031-02-03")
    expect(tab.locator("#curl")).to_contain_text("a=2&b=O%27Hare&c=03%2F02%2F2031")
    tab.get_by_role("button", name="Copy curl").click()
    values = {"origin": "<b>Hull", "destination": "O'Hare", "date": "2031-02-03"}
    built = form_site.get("/api/results/1/request", params=values).json()
    assert tab.evaluate("navigator.clipboard.readText()") == built["curl"]
    assert (built["method"], built["url"], built["fresh"]) == ("POST", "http://bus.test/find", ["csrf"])
    assert tab.locator("#python").text_content() == built["python"]


def test_a_value_that_the_form_does_not_take_is_explained(form_site):
    assert "Paris" in texts(form_site.get("/results/1?set.origin=Paris"), "//*[@id='request']")[0]
    assert form_site.get("/api/results/1/request?origin=Paris").status_code == 400


def test_a_place_leads_to_the_forms_that_list_it(form_site):
    york = document(form_site.get("/results/1")).xpath("//*[@id='places']//a/@href")[0]
    assert (titles(form_site.get(york)), titles(form_site.get("/results?place=Paris"))) == (["Bus tickets"], [])
    first = form_site.get("/api/places?limit=1").json()
    second = form_site.get(first["next"]).json()
    assert [page["items"][0]["code"] for page in (first, second)] == ["1", "2"]
    assert (second["next"], form_site.get(second["previous"]).json()) == (None, first)


def test_the_page_gives_the_command_that_makes_the_search(form_site):
    (command,) = texts(form_site.get("/results/1?set.origin=York&set.destination=O'Hare"), "//*[@id='send']")
    assert shlex.split(command)[-6:] == ["request", "1", "--send", "--", "origin=York", "destination=O'Hare"]
