import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

import formscout
from recognition.errors import InputError
from recognition.forms.date_formats import from_examples
from recognition.forms.filling import fill
from recognition.forms.signature import compare
from recognition.text.dates import write_date
from tests.recognition.pages import names, page

URL = "http://www.bus.test/a/find?lang=en"
PLACES = '<p><label>From <input name="from"></label><p><label>To <input name="to"></label>'
DATE = '<p><label>Travel date <input name="day" id="day" {}></label>'.format
SEARCH = "<button>Search buses</button>"


def journey(form='action="/search"', date=None, extra="", button=SEARCH, places=PLACES, after="", url=URL):
    html = page(f"<form {form}>{places}{date or DATE('')}{extra}{button}</form>{after}")
    return formscout.recognise(html, url=url).forms[0]


def sent(form, **values):
    return dict(fill(form.description, values).parameters)


def options(*labels, start=1):
    return "".join(f'<option value="{value}">{label}' for value, label in enumerate(labels, start))


def test_every_control_is_kept():
    extra = """<input type="hidden" name="csrf" value="9f3a"><input type="hidden" name="op" value="7">
    <p><label><input type="radio" name="way" value="1"> Single</label>
    <label><input type="radio" name="way" value="2" checked> Both ways</label>
    <p><label>Class <select name="class" required><option value="s">Standard<option>First</select></label>"""
    form = journey(extra=extra)
    controls = {control["name"]: control for control in form.controls}
    assert list(controls) == ["from", "to", "day", "csrf", "op", "way", "class", None]
    assert [name for name, control in controls.items() if control["fresh"]] == ["csrf"]
    assert (controls["way"]["default"], controls["way"]["options"]) == ("2", [["1", "Single"], ["2", "Both ways"]])
    assert controls["class"].items() >= {"kind": "select", "label": "Class", "required": True, "default": "s"}.items()
    assert (controls["day"]["role"], controls[None]["label"]) == ("date", "Search buses")
    assert form.parameters[3:] == [["csrf", "9f3a"], ["op", "7"], ["way", "2"], ["class", "s"]]


def test_a_form_below_the_threshold_is_not_described():
    best = formscout.recognise(page(f"<form>{PLACES}</form>"), threshold=1).best
    assert (best.description, best.controls, best.parameters) == (None, [], [])


def test_the_action_is_resolved_by_a_url_or_a_response():
    html = page(f'<base href="/b/"><form action="q;jsessionid=A1?站=1">{PLACES}{DATE("")}{SEARCH}</form>')
    response = HtmlResponse(URL, body=html.encode("gbk"), headers={"Content-Type": "text/html; charset=gbk"})
    assert formscout.recognise(response).forms[0].action == "http://www.bus.test/b/q?%D5%BE=1"
    assert formscout.recognise(html, url=URL).forms[0].action == "http://www.bus.test/b/q?%E7%AB%99=1"
    assert formscout.recognise(html).forms[0].action == "q?站=1"
    with pytest.raises(InputError, match="begins with http"):
        formscout.recognise(html, url="bus.test")


def test_a_page_that_was_decoded_already_still_sends_in_its_own_encoding():
    assert journey(after='<meta charset="gbk">', form='accept-charset="x Shift_JIS"').description["encoding"] == "cp932"
    html = f'<meta charset="gbk"><title>Bus</title><form>{PLACES}{DATE("")}{SEARCH}</form>'
    assert formscout.recognise(html).forms[0].description["encoding"] in ("gbk", "gb18030")


LISTENER = "<script>document.getElementById('f').addEventListener('submit', e => { e.preventDefault(); go() })</script>"
CHECK = "<script>function check() { if (!ok) return false; return true }</script>"
ELSEWHERE = "<script>function go() { f.action = base + '/list'; f.submit() }</script>"


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"form": ""}, (False, "get", URL)),
        ({"form": 'method="POST" onsubmit="return check()"', "after": CHECK}, (False, "post", URL)),
        ({"button": '<button formaction="/b" formmethod="post">Search</button>'}, (False, "post", "/b")),
        ({"button": '<input type="button" value="Search" onclick="go()">'}, (True, "get", "/search")),
        ({"form": "", "button": '<input type="button" value="Search" onclick="go()">'}, (True, None, None)),
        (
            {"form": 'method="post"', "button": '<a href="javascript:go()">Search</a>', "after": ELSEWHERE},
            (True, None, None),
        ),
        ({"form": 'action="javascript:void(0)"'}, (True, None, None)),
        ({"form": 'action="#" onsubmit="go(); return false;"'}, (True, None, None)),
        (
            {"form": 'onsubmit="return go()"', "after": "<script>function go() { a(); return false }</script>"},
            (True, None, None),
        ),
        ({"form": 'id="f"', "after": LISTENER.replace("('f').", "('f'); form.")}, (True, None, None)),
        ({"form": '@submit.prevent="go"'}, (True, None, None)),
        ({"form": 'id="f"', "after": LISTENER}, (True, None, None)),
        ({"form": "", "places": PLACES.replace("name=", "id=")}, (True, None, None)),
    ],
)
def test_a_form_that_a_script_submits_says_so(parts, expected):
    form = journey(**parts)
    assert (form.description["scripted"], form.method) == expected[:2]
    assert form.action == expected[2] or form.action.endswith(expected[2])


def test_a_link_button_sets_the_postback_target_and_the_login_button_is_passed_over():
    state = '<input type="hidden" name="__VIEWSTATE" value="x"><input type="hidden" name="__EVENTTARGET">'
    buttons = (
        """<a href="javascript:__doPostBack('c$go','')">Search</a><input type="submit" name="in" value="Log in">"""
    )
    form = journey('method="post" action="find"', extra=state, button=buttons)
    assert not form.description["scripted"]
    assert list(sent(form).items())[3:] == [("__VIEWSTATE", "x"), ("__EVENTTARGET", "c$go"), ("__EVENTARGUMENT", "")]


@pytest.mark.parametrize(
    ("attributes", "script", "written"),
    [
        ('type="date" placeholder="dd/mm/yyyy"', "", "2027-02-03"),
        ('placeholder="MM/DD/YY"', "", "02/03/27"),
        ('placeholder="TT.MM.JJJJ"', "", "03.02.2027"),
        ('placeholder="jj/mm/aaaa"', "", "03/02/2027"),
        ('placeholder="gg.aa.yyyy"', "", "03.02.2027"),
        ('placeholder="ДД.ММ.ГГГГ"', "", "03.02.2027"),
        ('placeholder="дд.мм.гг"', "", "03.02.27"),
        ('placeholder="TT.MM.JJ"', "", "03.02.27"),
        ('placeholder="e.g.2015/04/09"', "", "2027/02/03"),
        ('value="116/01/24"', "", "116/02/03"),
        ('value="24/01/2570"', "", "03/02/2570"),
        ('value="Sun 24 Jan 2027"', "", "Wed 3 Feb 2027"),
        ('value="January 24, 2027"', "", "February 3, 2027"),
        ('placeholder="年/月/日"', "", "2027/02/03"),
        ('placeholder="格式：yyyyMMdd"', "", "20270203"),
        ('value="2015年4月9日"', "", "2027年2月3日"),
        ('value="12/25/2014"', "", "02/03/2027"),
        ('value="25-Dec-2014"', "", "03-Feb-2027"),
        (r'pattern="\d{4}/\d{2}/\d{2}"', "", "2027/02/03"),
        ("onfocus=\"WdatePicker({dateFmt:'yyyy-M-d HH:mm'})\"", "", "2027-2-3 00:00"),
        (r'pattern="(0[1-9]|1[012])/(0[1-9]|[12]\d|3[01])/(19|20)\d\d"', "", "02/03/2027"),
        ('placeholder="YYYY년 MM월 DD일"', "", "2027년 02월 03일"),
        ('placeholder="DD-MON-YYYY"', "", "03-Feb-2027"),
        ("><b>as dd / mm / yyyy</b", "", "03/02/2027"),
        ('class="Wdate"', "", "2027-02-03"),
        ('data-date-format="dd M yyyy"', "", "03 Feb 2027"),
        ('data-format="ddd, D MMM YYYY"', "", "Wed, 3 Feb 2027"),
        (
            "",
            "$('#born').datepicker({dateFormat:'y/m/d'}); $('#day').datepicker({dateFormat:'dd-mm-yy'})",
            "03-02-2027",
        ),
        ("", "flatpickr(inputs, {dateFormat: 'd.m.Y'})", "03.02.2027"),
        ("", "laydate.render({elem: '#day', format: 'yyyy/MM/dd'})", "2027/02/03"),
    ],
)
def test_a_date_takes_the_format_of_its_field(attributes, script, written):
    form = journey(date=DATE(attributes), after=f"<script>{script}</script>")
    filled = fill(form.description, {"date": "2027-02-03"})
    assert (dict(filled.parameters)["day"], filled.notes) == (written, [])


@pytest.mark.parametrize(("attributes", "note"), [("", "as typed"), ('value="04/05/2014"', "is a guess")])
def test_a_format_that_is_not_known_is_told(attributes, note):
    assert note in fill(journey(date=DATE(attributes)).description, {"date": "2027-02-03"}).notes[0]


@given(
    st.lists(st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)), min_size=2, max_size=2),  # noqa: DTZ001
    st.sampled_from(["YYYY-M-D", "YYYYMMDD", "DD/MM/YYYY", "M/D/YYYY", "D.M.YY", "D MMMM YYYY", "MMM D, YYYY"]),
)
def test_a_default_date_shows_the_same_lasting_format_on_any_day(days, pattern):
    assert len({from_examples([write_date(day, pattern)], False).lasting() for day in days}) == 1


DAYS = f'<select name="a">{options(*range(1, 32))}</select>'
MONTHS = options(*"janv févr mars avr mai juin juil août sept oct nov déc".split(), start=0)  # noqa: SIM905


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (f'{DAYS}<select name="b">{MONTHS}</select><select name="c"><option>2026<option>2027</select>', "3 1 2027"),
        (f'{DAYS}<select name="b">{options("Jan 2027", "Feb 2027", start=8)}</select>', "3 9"),
        ('<input name="a" size="4">年<input name="b" size="2">月<input name="c" size="2">日', "2027 02 03"),
        ('<select name="a"><option>2027-02-02 二<option>2027-02-03 三</select>', "2027-02-03 三"),
        (
            '<input name="a" placeholder="TT"><input name="b" placeholder="MM"><input name="c" placeholder="JJJJ">',
            "03 02 2027",
        ),
        (
            '<input type="radio" name="a" value="2027-2-2">Tue<input type="radio" name="a" value="2027-2-3">Wed',
            "2027-2-3",
        ),
        (f'<select name="a">{options("2月2日", "2月3日")}</select>', "2"),
    ],
)
def test_a_date_in_lists_or_parts_is_one_role(fields, expected):
    form = journey(date=f"<p>Travel date {fields}")
    assert {control["role"] for control in form.controls[2:-1]} == {"date"}
    assert " ".join(list(sent(form, date="2027-02-03").values())[2:]) == expected


def test_a_hidden_field_sends_the_date_that_a_nameless_one_shows():
    date = '<p><label>Travel date <input value="24/01/2027"><input type="hidden" name="t" value="2027-01-24"></label>'
    assert sent(journey(date=date), date="2027-02-03")["t"] == "2027-02-03"


def test_a_year_that_is_not_listed_is_refused():
    lists = f'<select name="y"><option>2027</select>年<select name="m">{options(1, 2)}</select>月{DAYS}日'
    form = journey(date=f"<p>Travel date {lists}")
    assert {control["label"] for control in form.controls[2:5]} == {"Travel date"}
    with pytest.raises(InputError, match="no option 2028"):
        sent(form, date="2028-02-03")


def test_a_fixed_origin_in_a_hidden_field_is_the_origin():
    html = """<form action="q"><p>始发站：清江南站<input type="hidden" name="startStation" value="3301">
    <input type="hidden" name="from" value="/index.html"><p>到达站<input name="b"><p>乘车日期<input name="c">
    <input type="submit" value="班次查询"></form>"""
    verdict = formscout.recognise(page(html, "汽车票查询"), threshold=0.05)
    assert names(verdict) == {"origin": "startStation", "destination": "b", "date": "c"}
    assert sent(verdict.forms[0], origin="清江南站")["startStation"] == "3301"
    assert sent(verdict.forms[0], startStation="9")["startStation"] == "9"
    with pytest.raises(InputError, match="fixed as 3301"):
        sent(verdict.forms[0], origin="杭州")


def test_options_are_found_by_label_or_value_and_never_guessed():
    stops = options("New York", "Leeds (LDS)", "H-杭州", "Hull", "Hull")
    form = journey(places=PLACES.replace('<input name="from">', f'<select name="from">{stops}</select>'))
    assert [sent(form, origin=typed)["from"] for typed in ("new  york", "Leeds", "杭州", "5")] == ["1", "2", "3", "5"]
    for values, message in [
        ({"origin": "York"}, "the nearest are: New York"),
        ({"origin": "Hull"}, "one of their values: 4, 5"),
        ({"via": "Ely"}, "it takes origin, destination, date"),
    ]:
        with pytest.raises(InputError, match=message):
            sent(form, **values)


def test_a_code_that_a_script_sets_is_named():
    form = journey(extra='<input type="hidden" name="fromCityCode" value="PEK">')
    assert "fromCityCode=VALUE" in fill(form.description, {"origin": "York"}).notes[0]
    assert fill(form.description, {"origin": "York", "fromCityCode": "YRK"}).notes == []


def differences(old, new):
    return compare(old.signature, new.signature).differences


def hidden(name, value="1"):
    return f'<input type="hidden" name="{name}" value="{value}">'


@pytest.mark.parametrize(
    ("parts", "trait"),
    [
        ({"form": 'action="//vendor.test/search"'}, "action_host"),
        ({"form": 'action="/search?m=order"'}, "action_query"),
        ({"form": 'action="/search" method="post"'}, "method"),
        ({"extra": hidden("sign")}, "hidden_parameter"),
    ],
)
def test_what_would_break_a_caller_changes_one_trait(parts, trait):
    assert [one["trait"] for one in differences(journey(), journey(**parts))] == [trait]


@pytest.mark.parametrize(
    "parts",
    [
        {"form": 'action="https://bus.test/(S(lit3py55t21z5v55vlm25s55))/search?t=1798761600&PHPSESSID=1"'},
        {"extra": hidden("9f3a77c102bd54e8") + hidden("__VIEWSTATEGENERATOR") + hidden("PHPSESSID") + hidden("hp_x")},
        {"extra": '<div style="position:absolute;left:-9999px"><label>Website <input name="url"></label></div>'},
        {"extra": '<input name="nickname" tabindex="-1" autocomplete="off">'},
        {"extra": '<p class="x"><input name="fax"></p>', "after": "<style>.y, .x { display: none }</style>"},
    ],
)
def test_what_comes_and_goes_by_itself_changes_no_trait(parts):
    assert differences(journey(), journey(**parts)) == []


def test_fields_without_names_are_told_apart_by_their_labels():
    parts = {"places": PLACES.replace("name=", "id="), "date": "<p><label>Travel date <input></label>"}
    with_return = journey(**parts, extra="<p><label>Return date <input></label>")
    assert [(one["role"], one["new"]) for one in differences(journey(**parts), with_return)] == [
        ("return_date", "return date (text)")
    ]


def test_a_box_that_posts_to_its_page_is_the_same_on_every_page():
    york, hull = (journey(f'action="{path}"', url=f"http://bus.test{path}") for path in ("/york?id=1", "/hull"))
    assert york.description["posts_back"]
    assert compare(york.signature, hull.signature).is_alike and york.fingerprint == hull.fingerprint


@given(st.text(st.sampled_from("\0\ud800&#0;xD8%/(:[ \n{}aym9"), max_size=12))
def test_any_text_in_a_form_can_be_stored(text):
    form = journey(f'action="{text}" accept-charset="{text}"', DATE(f'data-format="{text}"'), hidden(text, text))
    assert "\\u0000" not in json.dumps([form.description, form.signature], ensure_ascii=False).encode().decode()
