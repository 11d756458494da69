import pytest

import formscout
from recognition.text.vocabulary import Vocabulary
from recognition.topics.folder import load_topic
from tests.recognition.pages import JOURNEY, large, names, page

PAIR = '<label>From<input name="from" {0}></label><label>To<input name="to" {0}></label>'


def test_a_match_tells_its_fields_address_mode_language_and_reasons():
    verdict = formscout.recognise(page(JOURNEY.replace("<form", '<form method="POST"')))
    (form,) = verdict.forms
    assert form.fields["origin"] == {"name": "from", "id": "a", "label": "From", "xpath": '//input[@id="a"]'}
    assert (form.action, form.method, form.mode, verdict.language) == ("/search", "post", "bus", "en")
    assert {line.split()[0] for line in form.evidence} == {"structure", "roles", "context"}
    assert len({line.partition(": ")[2] for line in form.evidence}) == len(form.evidence)


def test_a_copy_for_phones_is_no_second_match():
    formless = JOURNEY.replace("form", "div").replace('name="', 'name="m_').replace('"a"', '"c"').replace('"b"', '"d"')
    verdict = formscout.recognise(page(f'<div style="display:none">{formless}</div>{JOURNEY}'))
    assert [form.action for form in verdict.forms] == ["/search"]


def test_a_flight_form_does_not_hide_the_bus_form():
    forms = "".join(JOURNEY.replace("Search", f"Search {what}") for what in ("flights", "buses"))
    assert [form.mode for form in formscout.recognise(page(forms, "Travel")).forms] == ["air", "bus"]


def test_a_form_with_its_own_words_is_found_on_a_large_page_that_is_about_something_else():
    assert names(formscout.recognise(large(JOURNEY, "Welcome"))) == {
        "origin": "from",
        "destination": "to",
        "date": "date",
    }


def test_widgets_are_found_on_such_a_page_by_their_button():
    widgets = "".join(f'<div id="w{n}" tabindex="0">{label}</div>' for n, label in enumerate(["From", "To", "Date"]))
    verdict = formscout.recognise(large(f"<div>{widgets}<button>Search buses</button></div>", "Welcome"))
    assert names(verdict) == {"origin": "w0", "destination": "w1", "date": "w2"}


def test_a_drawn_date_joins_a_form_that_is_a_clear_match_without_it():
    fields = '<input name="a" placeholder="Origin station"><input name="b" placeholder="Destination station">'
    date = '<div><label>Depart</label><button type="button" id="c">Choose</button></div>'
    verdict = formscout.recognise(page(f"<form>One way {fields}{date}<button>Search buses</button></form>"))
    assert names(verdict) == {"origin": "a", "destination": "b", "date": "c"}


@pytest.mark.parametrize("classes", ["mobile-only max-w-full min-h-8", "from-blue-500 to-sky-300 justify-end", "lang"])
def test_style_classes_say_nothing_of_a_field(classes):
    html = page(f'<form>{PAIR.format(f"class={classes!r}")}<input type="date" name="on"><button>Go</button></form>')
    assert names(formscout.recognise(html)) == {"origin": "from", "destination": "to", "date": "on"}


def test_a_class_can_still_say_that_from_and_to_are_dates():
    assert not formscout.recognise(page(f"<form>{PAIR.format('class=datepicker')}<button>Search</button></form>")).match


def test_a_plain_label_overrules_a_misleading_name():
    html = page('<p>出发城市<input name="arrcity">到达城市<input name="email">出发日期<input name="d"></p>', "机票")
    assert names(formscout.recognise(html)) == {"origin": "arrcity", "destination": "email", "date": "d"}


def test_a_label_leaves_out_the_note_for_screen_readers():
    html = page(JOURNEY.replace("From<", "From<span>, required.</span><"))
    assert formscout.recognise(html).fields["origin"]["label"] == "From"


def test_fields_after_a_misplaced_end_tag_still_belong_to_their_form():
    html = page('<table><form action="/go"><tr><td>From <input name="a"></td></tr></table></body>')
    verdict = formscout.recognise(html + '<p>To <input name="b"> Date <input name="c"></p></form>')
    assert (names(verdict), verdict.best.action) == ({"origin": "a", "destination": "b", "date": "c"}, "/go")


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("ctl00$txtFromCity", {"from", "place"}),
        ("出 发 地：", {"origin"}),
        ("DÉPART", {"leave"}),
        ("Going to", {"destination"}),
        ("fromage", set()),
        ("intercity", {"place", "bus"}),
        ("capacity", {"nothing"}),
        ("How to pay", set()),
    ],
)
def test_phrases_match_whole_words_and_the_longest_wins(text, cues):
    phrases = {"from": ["from"], "place": ["*city"], "origin": ["出发地"], "leave": ["depart", "出发"]}
    phrases |= {"bus": ["intercity"], "nothing": ["*capacity*"]}
    assert Vocabulary(phrases | {"destination": ["going to"], "to": ["to$"]}, {}).cues(text) == cues


def test_a_phrase_keeps_only_the_inner_cues_that_its_own_cue_lists():
    phrases = {"origin": ["departure station"], "nothing": ["radio station"], "stop": ["station"], "leave": ["depart*"]}
    cues = Vocabulary(phrases, {}, {"origin": ["stop"]}).cues
    assert (cues("Departure station"), cues("Radio station")) == ({"origin", "stop"}, {"nothing"})


@pytest.mark.parametrize(
    "stops", [["01 北京", "02 天津", "03 济南", "04 南京", "05 上海"], ["Marina 2", "Junction 10"]]
)
def test_stops_with_numbers_are_neither_counts_nor_dates(stops):
    options = "".join(f"<option>{stop}</option>" for stop in ["", *stops])
    html = page(f'<form>From<select name="a">{options}</select>To<select name="b">{options}</select></form>')
    assert names(formscout.recognise(html)) == {"origin": "a", "destination": "b"}


def test_the_form_in_view_is_named_before_a_fuller_one_that_is_hidden():
    shown = '<input name="a" placeholder="Origin station"><input name="b" placeholder="Destination station">'
    html = page(f'<div style="display:none">{JOURNEY}</div><form>{shown}<button>Search buses</button></form>')
    assert names(formscout.recognise(html)) == {"origin": "a", "destination": "b"}


@pytest.mark.parametrize(
    ("text", "cue"), [("终点站", "destination"), ("起点站", "origin"), ("Arrival airport", "destination")]
)
def test_a_word_for_a_stop_tells_its_direction_too(text, cue):
    assert load_topic("ticketing").vocabulary.cues(text) >= {cue, "stop"}


def test_the_field_after_a_form_does_not_take_its_drawn_date():
    form = '<input name="a" placeholder="From"><input name="b" placeholder="To"><button id="c">Depart today</button>'
    html = page(f'<div>{form}<button>Search</button></div><p><input name="n" placeholder="Your email"></p>')
    assert names(formscout.recognise(html)) == {"origin": "a", "destination": "b", "date": "c"}


def test_the_first_tabs_places_go_with_the_date_that_the_tabs_share():
    tabs = "".join(f'<div><p>From <input name="f{n}"></p><p>To <input name="t{n}"></p></div>' for n in (1, 2))
    html = page(f'<div>{tabs}<p>Date <input name="d"></p><button>Search</button></div>')
    assert names(formscout.recognise(html)) == {"origin": "f1", "destination": "t1", "date": "d"}


def test_the_field_that_opens_a_pop_up_is_named_before_the_one_in_it():
    boxes = [("From", "a"), ("From", "a2"), ("To", "b"), ("To", "b2"), ("Date", "d")]
    html = page("<form>" + "".join(f'<div><input placeholder="{label}" name="{name}"></div>' for label, name in boxes))
    assert names(formscout.recognise(html)) == {"origin": "a", "destination": "b", "date": "d"}


def test_an_operator_that_also_carries_parcels_still_sells_tickets():
    menu = "".join(f'<a href="/{word}">{word}</a>' for word in ("Parcels", "Cargo", "Coach hire", "Tours", "Tickets"))
    assert formscout.recognise(page(menu + JOURNEY, "Green Line")).match
    assert not formscout.recognise(page(menu.replace("Tickets", "Trucks") + JOURNEY, "Green Logistics")).match


def test_a_section_of_a_long_form_is_judged_without_the_later_steps():
    later = "".join(f'<p>{label} <input name="p{n}"></p>' for n, label in enumerate(["Name", "Phone", "Nights"] * 3))
    section = JOURNEY.replace("form", "div")
    (form,) = formscout.recognise(page(f"<form>{section}<div>{later}</div></form>")).forms
    assert not any("nights" in line for line in form.evidence)


def test_a_short_form_is_not_rid_of_the_fields_that_speak_against_it():
    places = '<div><p>From <input name="a"></p><p>To <input name="b"></p><p>Date <input name="c"></p></div>'
    goods = '<div><p>Parcel weight <input name="w"></p><p>Rooms <input name="r"></p></div>'
    verdict = formscout.recognise(page(f"<form>{places}{goods}<button>Go</button></form>", "Welcome"))
    assert not verdict.match
