import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import formscout
from recognition.errors import UnreadablePage
from recognition.page import FORM_END, MAX_PAGE_BYTES, parse_page
from tests.recognition.pages import JOURNEY, names, page, written

PAGES = written("tuning")
PIECES = [
    *(f"<{tag}>" for tag in ["form", "div", "table", "tr", "td", "label", "select", "option", "button", "svg", "x:y"]),
    *(f"</{tag}>" for tag in ["form", "div", "table", "td", "label", "select", "body", "html"]),
    *("<input name=from>", "<input id=a name=to>", "<input type=date form=a>", "<label for=a>", "<form id=a>"),
    *("<a onclick=x class=origin>", "<div class=destination>", "<input aria-labelledby=a>", "<title>Bus</title>"),
    *("出发地", "目的地", "From", "To", "Search", "2020-01-02", "\0", "\ud800", "<!--", "<input name='\"\x01'>"),
]
methods = st.sampled_from(["full", "adjacency", "treepath"])


def check_verdict(content, method, topic="ticketing"):
    verdict = formscout.recognise(content, topic, method=method)
    assert 0 <= verdict.score <= 1
    assert verdict.match == (verdict.score >= verdict.threshold)
    assert all(len(parse_page(content).root.xpath(field["xpath"])) == 1 for field in verdict.fields.values())


@given(st.binary(), st.sampled_from(["utf-8", "utf-16", "gbk"]), methods)
def test_a_page_that_ends_in_any_bytes_gets_a_verdict(data, encoding, method):
    start = f"<meta charset={encoding}>{JOURNEY}".ljust(512)
    check_verdict(start.encode(encoding) + data, method)


@given(st.binary().filter(lambda data: b"<" not in data))
def test_bytes_without_a_tag_are_refused(data):
    with pytest.raises(UnreadablePage) as refusal:
        formscout.recognise(data)
    assert refusal.value.cause in ("empty", "not_html")


@given(st.lists(st.sampled_from(PIECES), min_size=10, max_size=60), methods, st.sampled_from(["ticketing", "hotels"]))
def test_any_soup_of_tags_gets_a_verdict(pieces, method, topic):
    check_verdict("<p>" + "".join(pieces), method, topic)


@given(st.sampled_from(PAGES), st.integers(0, 2000), st.integers(0, 200), methods)
def test_a_page_with_a_piece_cut_out_gets_a_verdict(row, start, length, method):
    check_verdict(row["data"][:start] + row["data"][start + length :], method)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.4 <a>", "not_html"),
        (b'{"html": "<form>"}', "not_html"),
        (b"<p>" + b" " * MAX_PAGE_BYTES, "too_large"),
        (b"<div>" * 5000 + JOURNEY.encode(), "too_deep"),
        ("<p " + " ".join(f"a{number}=1" for number in range(30_000)) + ">", "too_large"),
        ("<p " + "".join(f'a{number}=">"' for number in range(30_000)) + ">", "too_large"),
    ],
    ids=range(7),
)
def test_what_cannot_be_judged_is_refused_rather_than_called_formless(content, cause):
    with pytest.raises(UnreadablePage) as refusal:
        formscout.recognise(content)
    assert refusal.value.cause == cause


def rewritten(change):
    def rewrite(html):
        root = parse_page(html).root
        for element in list(root.iter()):
            change(element)
        return re.sub(f"</?{FORM_END}>", "", etree.tostring(root, method="html", encoding="unicode"))

    return rewrite


def rename_wrapper(element):
    if element.tag in ("div", "ul", "li", "table", "tbody", "tr", "td", "dl", "dt", "dd"):
        element.tag = "section"


def shuffle_attributes(element):
    attributes = [(name, value) for name, value in element.items() if re.fullmatch(r"[\w-]+", name)]
    for name, value in Random(len(attributes)).sample(attributes, len(attributes)):
        del element.attrib[name]
        element.set(name, value)


CHANGES = {
    "wrapper tags": rewritten(rename_wrapper),
    "more wrappers": lambda html: re.sub(r"<input[^>]*>", r"<span>\g<0></span>", html),
    "attribute order": rewritten(shuffle_attributes),
    "tags in capitals": lambda html: re.sub(r"</?\w+| [\w-]+=", lambda found: found[0].upper(), html),
    "all in capitals": lambda html: re.sub(
        r"&\w+;|[^&]+", lambda it: it[0] if it[0][0] == "&" else it[0].upper(), html
    ),
    "all in small letters": str.lower,
    "hidden tokens": lambda html: re.sub(
        "<input|<select", r'<input type="hidden" name="csrf" value="9f3a">\g<0>', html
    ),
}


KEEPING_FINGERPRINTS = ["attribute order", "tags in capitals", "hidden tokens"]


def test_markup_that_means_the_same_gets_the_same_verdict():
    draw = Random(1)
    for row in PAGES:
        html = parse_page(row["data"]).html
        before = formscout.recognise(html)
        for change in draw.sample(list(CHANGES), 3):
            after = formscout.recognise(CHANGES[change](html))
            assert after.match == before.match, (row["file"], change)
            if change in KEEPING_FINGERPRINTS:
                assert [one.fingerprint for one in after.forms] == [one.fingerprint for one in before.forms], change


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "gb18030"])
def test_an_undeclared_encoding_is_read(encoding):
    html = page(
        '<p>始发站<input name="a">终点站<input name="b">乘车日期<input name="c"></p>', "长途汽车班次查询与网上订票"
    )
    assert names(formscout.recognise(html.encode(encoding))) == {"origin": "a", "destination": "b", "date": "c"}


def test_the_form_is_found_after_5000_other_controls():
    rows = "".join(f'<p>Quantity <input name="qty{number}"></p>' for number in range(5000))
    verdict = formscout.recognise(page(f"<form>{rows}</form>{JOURNEY}"))
    assert names(verdict) == {"origin": "from", "destination": "to", "date": "date"}


def test_a_long_text_is_not_taken_for_a_tag_with_many_attributes():
    words = " ".join(f"a{number}=1" for number in range(30_000))
    assert formscout.recognise(page(f"<script>if (a <b) {words}</script>{JOURNEY}")).match
