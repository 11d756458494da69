from datetime import date
from urllib.parse import parse_qsl, unquote_to_bytes, urlsplit

import pytest
from scrapy.http import HtmlResponse

import formscout
from crawler.render.browser import find_browser
from recognition.errors import InputError
from recognition.forms.encodings import encode, form_encoding
from tests.needs import need
from tests.recognition.pages import page
from tests.recognition.test_description import DATE, PLACES, SEARCH, hidden, journey, options
from tests.servers import launch

BOTH_DATES = DATE('type="date"') + '<p><label>Return date <input type="date" name="back"></label>'
THERE, THERE_AND_BACK = {"date": "2027-02-03"}, {"date": "2027-02-03", "return_date": "2027-02-05"}


def query(form, **values):
    return dict(parse_qsl(urlsplit(form.request(**values).url).query))


def test_a_response_gives_a_scrapy_request_with_its_token():
    day = DATE('placeholder="dd.mm.yyyy"')
    html = page(f'<form method="post" action="/find">{hidden("csrf", "9f")}{PLACES}{day}{SEARCH}</form>')
    form = formscout.recognise(HtmlResponse("https://bus.test/a", body=html, encoding="utf-8")).forms[0]
    written = form.request({"to": "Hull"}, origin="York", date=date(2027, 2, 3), return_date=None)
    request = written.to_scrapy(callback=print, headers={"Accept": "text/html"})
    assert (request.method, request.url, request.callback) == ("POST", "https://bus.test/find", print)
    assert (request.body, written.fresh) == (b"csrf=9f&from=York&to=Hull&day=03.02.2027", ["csrf"])
    assert (request.headers["Origin"], request.headers["Accept"]) == (b"https://bus.test", b"text/html")


@pytest.mark.parametrize(
    ("action", "told"),
    [
        ("/find", {"Referer": "https://bus.test/a?b", "Origin": "https://bus.test"}),
        ("https://vendor.test/", {"Referer": "https://bus.test/", "Origin": "https://bus.test"}),
        ("http://bus.test/", {"Origin": "null"}),
    ],
)
def test_a_request_tells_of_its_page_what_a_browser_does(action, told):
    headers = journey(f'method="post" action="{action}"', url="https://bus.test/a?b#c").request().headers
    assert headers == told | {"Content-Type": "application/x-www-form-urlencoded"}


def radios(first, second):
    button = '<label><input type="radio" name="way" value="{}" {}>{}</label>'.format
    return button(1, "checked", first) + button(2, "", second)


@pytest.mark.parametrize(
    ("choice", "values", "expected"),
    [
        (radios("One way", "Round trip"), THERE_AND_BACK, "2"),
        (radios("One way", "Round trip"), THERE, "1"),
        (radios("One way", "Round trip"), THERE_AND_BACK | {"way": "1"}, "1"),
        (radios("往返", "單程"), THERE, "2"),
        (radios("Standard", "First"), THERE_AND_BACK, "1"),
        (f'<select name="way">{options("Ida", "Ida y vuelta")}</select>', THERE_AND_BACK, "2"),
        ('<label><input type="checkbox" name="way">Hin- und Rückfahrt</label>', THERE_AND_BACK, "on"),
        ('<label><input type="checkbox" name="way" checked>One way only</label>', THERE_AND_BACK, None),
    ],
)
def test_the_dates_choose_the_kind_of_trip(choice, values, expected):
    assert query(journey(date=BOTH_DATES, extra=f"<p>{choice}"), **values).get("way") == expected


def test_a_hidden_field_that_still_says_one_way_is_named():
    assert "kind=VALUE" in journey(date=BOTH_DATES, extra=hidden("kind", "OW")).request(**THERE_AND_BACK).notes[0]


@pytest.mark.parametrize("route", ["{} - {}", "{} → {}", "From {} to {}", "{}至{}", "{} / {}", "{} – Mull – {}"])
def test_one_list_of_routes_takes_both_ends(route):
    ends = [("Oban", "Kyle-of-Tay"), ("Kyle-of-Tay", "Oban"), ("Oban", "Tiree")]
    listed = options("Select a route", *(route.format(*pair) for pair in ends), start=0)
    form = journey(places=f'<p>Ferry tickets<p><label>Route <select name="r">{listed}</select></label>')
    assert query(form, origin="kyle-of-tay", destination="Oban")["r"] == "2"
    assert query(form, destination="Tiree")["r"] == query(form, origin=route.format("Oban", "Tiree"))["r"] == "3"
    with pytest.raises(InputError, match="several routes fit"):
        form.request(origin="Oban")
    with pytest.raises(InputError, match="no such route"):
        form.request(origin="Tiree", destination="Oban")


@pytest.mark.parametrize(("typed", "value"), [("İzmir", "1"), ("izmir", "1"), ("Aydın", "2"), ("台中", "3")])
def test_an_option_is_found_in_any_case_or_script(typed, value):
    stops = f'<select name="from">{options("İZMİR", "AYDIN", "臺中")}</select>'
    assert query(journey(places=PLACES.replace('<input name="from">', stops)), origin=typed)["from"] == value


@pytest.mark.parametrize(
    ("fields", "script", "expected"),
    [
        ('<input type="hidden" name="outward" id="t" class="flatpickr-input"><input readonly>', "", "2027-02-03"),
        (
            '<input type="hidden" name="outward" id="t" class="flatpickr-input"><input readonly>',
            "flatpickr('#t', {altInput: true, altFormat: 'j F Y', dateFormat: 'd.m.Y'})",
            "03.02.2027",
        ),
        (
            '<input id="c" name="c"></label><label><input type="hidden" name="outward" id="t">',
            "$('#c').datepicker({dateFormat: 'd M yy', altField: '#t', altFormat: 'yymmdd'})",
            "20270203",
        ),
    ],
)
def test_the_hidden_twin_of_a_picker_gets_the_date(fields, script, expected):
    form = journey(date=f"<p><label>Travel date {fields}</label>", after=f"<script>{script}</script>")
    assert query(form, origin="York", **THERE).items() >= {"from": "York", "outward": expected}.items()


def test_a_name_that_changes_with_each_visit_is_fresh_even_when_it_is_given_a_value():
    assert journey(places=PLACES.replace('"from"', '"from_1798761600"')).request(origin="York").fresh == [
        "from_1798761600"
    ]


@pytest.mark.parametrize(
    ("encoding", "text", "by_the_standard"),
    [
        ("gbk", "€ḿ😀", b"\x80\xa8\xbc&#128512;"),
        ("gb18030", "€😀", b"\xa2\xe3\x94\x39\xfc\x36"),
        ("big5hkscs", "十€À", b"\xa4\x51\xa3\xe1&#192;"),
        ("cp932", "髙¥−〜", b"\xfb\xfc\\\x81\x7c&#12316;"),
        ("euc_jp", "①é", b"\xad\xa1&#233;"),
        ("cp1252", "\x81€İ", b"\x81\x80&#304;"),
        ("utf-8", "\ud800", b"\xef\xbf\xbd"),
    ],
)
def test_text_is_encoded_as_a_browser_encodes_it(encoding, text, by_the_standard):
    assert encode(text, encoding) == by_the_standard


def test_every_character_is_encoded_as_chromium_encodes_it():
    program = need(find_browser(), "Chromium")
    from playwright.sync_api import sync_playwright

    letters = "".join(map(chr, [*range(0x80, 0xD800), *range(0xF900, 0x10000), 0x20089]))  # none for private use
    in_query = """text => [...text].map(letter =>
        Object.assign(document.links[0], {href: `http://x.invalid/?${letter}x`}).search.slice(1, -1)).join(" ")"""
    with sync_playwright() as playwright:
        tab = launch(playwright, program).new_page()
        for label in ("gb2312", "gb18030", "big5", "shift_jis", "euc-jp", "euc-kr", "latin1", "windows-874"):
            tab.goto(f"data:text/html;charset={label},<a href=x></a>")
            by_chromium = map(unquote_to_bytes, tab.evaluate(in_query, letters).split(" "))
            encoding = form_encoding(label, "utf-8")
            assert [one for one, sent in zip(letters, by_chromium, strict=True) if encode(one, encoding) != sent] == []


@pytest.mark.parametrize(
    ("buttons", "xpath"),
    [
        ('<a href="#" id="go">Search</a><span>Advanced search</span>', '//a[@id="go"]'),
        ('<a href="#">Swap</a><div id="go">Search buses</div>', '//div[@id="go"]'),
        ('<button>Buy now</button><button id="go">Search</button>', '//button[@id="go"]'),
    ],
)
def test_the_button_to_press_is_the_one_that_searches(buttons, xpath):
    assert journey(button=buttons).description["button_xpath"] == xpath
