"""The one search of `request --send`, against sites on loopback."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path

import pytest

from crawler.render.browser import find_browser
from formscout import recognise
from formscout.calling.polite_client import SearchFailed
from formscout.calling.sending import send_search
from recognition.errors import InputError
from tests.needs import need
from tests.webs import Reply, form, page, redirect, serving

TRIP = {"origin": "York", "destination": "Hull", "date": "2031-05-30"}
WORDS = [f"{role}={value}" for role, value in TRIP.items()]
TIMES = "<p>Leaves at 07:15 and 12:40"
STOPS = {"1": "York Road, Leeds", "2": "York, North Yorkshire", "3": "Hull", "4": "Bath Spa", "5": "Bath Road"}
WIDGETS = Path(__file__).with_name("widgets.js").read_text(encoding="utf-8")
FIELDS = """<h2>Bus tickets</h2><form id="f" action="/trips">
    <div><label for="a">From</label><input id="a" name="from"><input type="hidden" name="fromId" id="code"></div>
    <div><label for="b">To</label><select id="b" name="to"></select></div>
    <div><label for="c">Departure date</label><input id="c"><input type="hidden" name="day" id="twin"></div>
    <button>Find buses</button></form>"""
QUERY = "from=York%2C+North+Yorkshire&fromId=2&to=3&day=30%7E5%7E2031"
DRESS = """suggest(byId("a"), id => byId("code").value = id); drawList(byId("b"));
    calendar(byId("c"), day => byId("c").value = byId("twin").value = day);"""


def listed(**parts):
    """The plain form with lists and a date field, at which nobody waits for suggestions or a calendar."""
    html = re.sub(r'<input (name="\w+City")>', r"<select \1><option><option>York<option>Hull</select>", form(**parts))
    return html.replace('name="day"', 'name="day" type="date"')


def with_token(hit):
    token = str(hit.at)
    html = form(action='/trips" method="post', extra=f'<input type="hidden" name="csrf" value="{token}">')
    return Reply(page(html), headers={"Set-Cookie": f"session={token}"})


def checking_token(hit):
    token = (hit.headers["Cookie"] or "=none").partition("=")[2]
    return redirect("/list", 303) if hit.body.startswith(f"csrf={token}&fromCity=York".encode()) else Reply("", 403)


def stops(hit):
    return json.dumps([stop for stop in STOPS.items() if stop[1].startswith(hit.body.decode())])


def scripted(html, script, **paths):
    app = Reply(WIDGETS + script, headers={"Content-Type": "text/javascript; charset=utf-8"})
    site = {"/": page(f'{html}<script src="/app.js"></script>'), "/app.js": app, "/stops": stops, "*": TIMES}
    return site | {f"/{path}": reply for path, reply in paths.items()}


def on_submit(code):
    return f"document.forms[0].onsubmit = async event => {{ event.preventDefault(); {code} }};"


@pytest.fixture
def send(web, sqlite):
    """Search a site whose form was stored as `stored`, and return the answer."""

    def run(site, stored=None, delay=0, **values):
        web.sites["bus.test"] = site
        found = recognise(stored or site["/"], url="http://bus.test/").forms[0]
        result = vars(found) | {"url": "http://bus.test/", "topic": "ticketing", "rendered": bool(stored)}
        return send_search(sqlite, result, TRIP | values, delay)

    return run


@pytest.fixture
def browser():
    need(find_browser(), "Chromium and the render extra")


def searches(web):
    return [hit.path for hit in web.pages() if hit.path not in ("/", "/app.js", "/stops")]


def test_the_command_and_the_spider_of_the_manual_search_with_a_fresh_token(web, crawl, formscout, tmp_path):
    packed = Reply(gzip.compress(f"{TIMES}\x1b[2J".encode()), headers={"Content-Encoding": "gzip"})
    web.sites["bus.test"] = {"/": with_token, "/trips": checking_token, "/list": packed}
    crawl()
    assert searches(web) == []
    done = formscout("request", 1, *WORDS, "--send", "--delay", 0)
    assert (TIMES in done.stdout, "\x1b" in done.stdout, "fromCity=York" in done.stderr) == (True, False, True)
    row = json.loads(formscout("request", 1, *WORDS, "--send", "--delay", 0, "--format", "jsonl").stdout)
    assert (row["method"], row["status"], row["reply_url"]) == ("POST", 200, "http://bus.test/list")

    manual = (Path(__file__).parents[2] / "docs/calling.md").read_text(encoding="utf-8")
    (tmp_path / "search.py").write_text(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[-1])
    (tmp_path / "forms.jsonl").write_text(formscout("results", "--format", "jsonl").stdout)
    command = [sys.executable, "-m", "scrapy", "runspider", "search.py", "-o", "out.jsonl", "-s", "DOWNLOAD_DELAY=0"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    assert TIMES in json.loads((tmp_path / "out.jsonl").read_text())["reply"]

    web.sites["bus.test"]["/list"] = Reply("Try later", 503)
    assert "Try later" in formscout("request", 1, *WORDS, "--send", "--delay", 0, status=1).stdout


def test_a_search_waits_as_long_as_robots_txt_asks(web, send):
    send({"/": page(form()), "*": TIMES, "/robots.txt": "User-agent: *\nCrawl-delay: 0.3"})
    assert len(web.gaps("bus.test")) == 2 and min(web.gaps("bus.test")) >= 0.3


@pytest.mark.parametrize("script", ["", "<script>0</script>"])
def test_robots_txt_and_the_address_guard_stop_a_search(web, send, monkeypatch, script):
    with pytest.raises(SearchFailed, match="txt forbids"):
        send({"/": page(listed() + script), "/robots.txt": "User-agent: *\nDisallow: /trips"})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as private, pytest.raises(SearchFailed, match="private address"):
        send({"/": page(listed(action=f"http://{private.address}/trips") + script)})
    assert (private.hits, searches(web)) == ([], [])


@pytest.mark.parametrize(
    "field",
    [
        '<label>Your e-mail <input name="x"></label>',
        '<label>Passenger name <input name="x"></label>',
        '<label>Captcha <input name="captcha"></label>',
    ],
)
def test_a_form_that_does_more_than_search_is_not_sent(web, send, field):
    with pytest.raises(InputError, match="a person"):
        send({"/": page(form().replace("<button>", f"<div>{field}</div><button>"))})
    assert searches(web) == []


def test_a_browser_that_does_not_start_leaves_the_markup_to_go_by(send, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_CHROMIUM", shutil.which("false"))
    assert "fromCity=York" in send(scripted(form(), "")).url
    with pytest.raises(SearchFailed, match="only a browser"):
        send(scripted("", ""), stored=form())


def test_suggestions_a_drawn_list_and_a_calendar_are_worked_as_a_visitor_does(web, send, browser):
    answer = send(scripted(FIELDS, f"{DRESS} add(document.body, 'dialog', 'We use cookies').showModal()"))
    assert searches(web) == [f"/trips?{QUERY}"]
    assert answer.reply.body.decode() == TIMES
    assert answer.request.notes[1:] == ["The page's suggestion for origin is York, North Yorkshire."]


@pytest.mark.parametrize(
    ("values", "said"),
    [({"origin": "Bath"}, "Bath Spa, Bath Road"), ({"origin": "Ely"}, "nothing"), ({"date": "2031-03-13"}, "calendar")],
)
def test_what_the_page_does_not_offer_is_not_searched_for(web, send, browser, values, said):
    with pytest.raises(InputError, match=said):
        send(scripted(FIELDS, DRESS), **values)
    assert searches(web) == []


@pytest.mark.parametrize("trips", ['["07:15"]', '["2031-05-30T07:15:00", "2031-05-30T12:40:00"]', "[]"])
def test_an_app_makes_its_own_request_and_gets_no_further(web, send, browser, trips):
    calls = """const post = (path, body) => fetch(path, {method: "POST", body}).catch(() => 0);
        const trip = JSON.stringify([...new FormData(event.target).values()]);
        await post("/token"); await post("/trips", trip); await post("/hold", trip); await post("/pay");"""
    draw = f"byId('root').innerHTML = {json.dumps(listed())};"
    answer = send(scripted('<div id="root"></div>', draw + on_submit(calls), token="t", trips=trips), stored=listed())
    assert searches(web) == ["/token", "/trips"]
    assert (answer.request.body, answer.reply.body.decode()) == (b'["York","Hull","2031-05-30"]', trips)


@pytest.mark.parametrize(
    ("first", "then", "sent"),
    [
        ('{"id": "s42", "trips": []}', "/rows", ["/rows"]),
        ('{"id": "s42"}', "/holdSeat", []),
        ('[{"id": "s42", "leaves": "0715"}]', "/next", []),
    ],
)
def test_a_search_goes_on_after_a_receipt_but_never_to_an_order(web, send, browser, first, then, sent):
    calls = f"""const post = (path, body) => fetch(path, {{method: "POST", body}});
        await post("/trips", new URLSearchParams(new FormData(event.target)));
        await post("{then}", "s42"); await post("/last", "s42")"""
    answer = send(scripted(listed(), on_submit(calls), trips=first))
    assert searches(web) == ["/trips", *sent]
    assert (answer.request.url, answer.reply.body.decode()) == ("http://bus.test/trips", TIMES if sent else first)
    assert sent or then in answer.request.notes[-1]


def test_a_page_may_pass_the_search_on_to_another(web, send, browser):
    relay = "<form method=post action=/rows><input type=hidden name=id></form><script>document.forms[0].submit()"
    answer = send(scripted(listed(action='/trips" method="post'), "", trips=f"{relay}</script>"))
    assert (searches(web), answer.reply.body.decode()) == (["/trips", "/rows"], TIMES)


@pytest.mark.parametrize("is_written", [False, True])
def test_a_form_in_a_frame_without_an_address_is_filled(web, send, browser, is_written):
    inner = f"{FIELDS}<script>{WIDGETS}{DRESS}</script>"
    source = "" if is_written else f'srcdoc="{escape(inner)}"'
    code = f"frames[0].document.write({json.dumps(inner)}); frames[0].document.close()" * is_written
    site = scripted(f'<input id="a"><iframe width=900 height=600 {source}></iframe>', code)
    answer = send(site | {f"/trips?{QUERY}": redirect("/rows")}, stored=FIELDS)
    assert (searches(web), answer.reply.body.decode()) == ([f"/trips?{QUERY}", "/rows"], TIMES)


@pytest.mark.parametrize("way", ["open(url)", "add(document.body, 'script', '').src = url"])
def test_a_search_may_go_to_a_new_window_or_come_as_a_script(send, browser, way):
    answer = send(
        scripted(listed(), on_submit(f"const url = '/q?' + new URLSearchParams(new FormData(event.target)); {way}"))
    )
    assert answer.url == "http://bus.test/q?fromCity=York&toCity=Hull&day=2031-05-30"


def test_a_list_that_the_server_fills_and_departures_that_the_next_page_loads(web, send, browser):
    lists = """<h2>Bus tickets</h2><form method="post"><p><label>From <select name="a" onchange="this.form.submit()">
        <option><option {}>York</select></label><p><label>To <select name="b"><option>{}</select></label>
        <p><label>Date <input type="date" name="c"></label><p><button name="go">Find buses</button></form>"""

    def home(hit):
        if b"go=" in hit.body:
            return page("<script>fetch('/rows').then(() => location = '/checkout')</script>")
        return page(lists.format("selected", "<option>Hull") if hit.body else lists.format("", ""))

    packed = Reply(gzip.compress(TIMES.encode()), headers={"Content-Encoding": "gzip"})
    answer = send({"/": home, "*": packed}, stored=page(lists.format("", "")))
    assert (answer.request.body, searches(web)) == (b"a=York&b=Hull&c=2031-05-30&go=", ["/rows"])
    assert answer.reply.body.decode() == TIMES


def test_a_form_in_a_closed_panel_that_has_no_button_searches_once(web, send, browser):
    html = "<div hidden>" + form().replace("<button>Find buses</button>", "")
    send(scripted(html, "document.forms[0].day.onchange = event => fetch(`/q?${event.target.value}`)"))
    assert searches(web) == ["/q?2031-05-30"]


def test_a_page_that_sends_nothing_is_quoted(send, browser):
    with pytest.raises(SearchFailed, match=r"sent nothing.*Choose a seat"):
        send(scripted(listed(), on_submit("alert('Choose a seat')")))
