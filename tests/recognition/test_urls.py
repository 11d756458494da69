import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.page import parse_page
from recognition.urls import base_url, lasting_url, resolve, without_noise, without_session

PAGE = "http://bus.test/a/b?c=1"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"/.?#&=%:a1 ", "..", "http://", "b.test", "xn--", "%2e", "0x"]), max_size=9))
def test_the_fast_path_agrees_with_the_url_standard(parts):
    address = "".join(parts)
    try:
        expected = join_url(PAGE, address)
    except ValueError:
        expected = ""
    assert resolve(PAGE, address) == (expected if expected.startswith("http:") else None)


def test_only_the_query_takes_the_encoding_of_the_page():
    assert resolve(PAGE, "/站?q=站#站", "gbk") == "http://bus.test/%E7%AB%99?q=%D5%BE#%E7%AB%99"
    assert resolve(PAGE, "?q=é站", "cp1252") == "http://bus.test/a/b?q=%E9%26%2331449%3B"


@pytest.mark.parametrize(
    ("markup", "url", "expected"),
    [
        ("<p>", PAGE, PAGE),
        ('<base target="x"><p><base href="../new/"><base href="/later/">', PAGE, "http://bus.test/new/"),
        ('<base href="javascript:0">', PAGE, PAGE),
        ('<base href="http://saved.test">', None, "http://saved.test/"),
        ('<base href="/x/">', None, None),
    ],
)
def test_the_first_usable_base_counts(markup, url, expected):
    assert base_url(parse_page(markup), url) == expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://b.test/book.do;jsessionid=A1.node2?line=4", "http://b.test/book.do?line=4"),
        ("http://b.test/(S(lit3py55t21z5v55vlm25s55))/q.aspx", "http://b.test/q.aspx"),
        ("/app/(X(1)S(lit3py55t21z5v55vlm25s55))/", "/app/"),
        ("q.php?PHPSESSID=9#/find", "q.php#/find"),
        ("?a=1&sid=0f3c9a7be1d24c58a6b7&b=", "?a=1&b="),
        ("?CFID=12&CFTOKEN=77&session_id=k2j4h5g6f7d8s9a0", ""),
    ],
)
def test_session_ids_are_stripped(url, expected):
    assert without_session(url) == expected


@pytest.mark.parametrize("url", ["/?sid=3301", "/?sid=hangzhoukeyunzhongxin", "/?session=2027-02-03", "/Bus_(city)/?"])
def test_meaningful_parts_stay(url):
    assert lasting_url(url) == url


def test_tokens_and_time_stamps_go_only_for_comparing():
    url = "/q?utm_source=x&m=ticket&t=1798761600&csrf_token=9f"
    assert without_noise(url) == "/q?m=ticket&t=1798761600&csrf_token=9f"
    assert lasting_url(url) == "/q?m=ticket"
