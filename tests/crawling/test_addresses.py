import pytest
from ada_url import join_url
from hypothesis import given
from hypothesis import strategies as st

from crawler.links.sitemaps import sitemap_entries
from recognition.hosts import MAX_URL_LENGTH, host_of, normalise, origin_of, site_of
from recognition.links import extract
from recognition.page import parse_page

PIECES = st.sampled_from(
    [*"/?#@:.%[]\\ \t=&a北ü", "//", "..", "http:", "https://", "u:secret@", "b.test", "javascript:"]
)
ADDRESSES = st.lists(PIECES | st.characters(), max_size=10).map("".join)


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://bus.example.co.uk/", "example.co.uk"),
        ("http://a.b.example.com.cn:8080/", "example.com.cn"),
        ("http://www.jtt.sc.gov.cn/", "jtt.sc.gov.cn"),
        ("http://flights.valley.test/", "valley.test"),
        ("https://anna.github.io/", "anna.github.io"),
        ("http://127.0.0.1:8001/", "127.0.0.1:8001"),
        ("http://[::1]:8001/", "[::1]:8001"),
        ("http://localhost:81/", "localhost:81"),
        ("http://WWW.Example.com./", "example.com"),
        ("http://www.客运.中国/", "客运.中国".encode("idna").decode()),
    ],
)
def test_a_site_is_a_registrable_domain(url, site):
    assert site_of(normalise(url)) == site


@given(ADDRESSES, st.sampled_from(["utf-8", "gb18030", "cp1252"]))
def test_any_address_gives_one_plain_web_url_or_none(address, encoding):
    if url := extract.resolve("http://bus.test/a/b?c", address, encoding):
        assert url == normalise(url) and url.isascii() and len(url) <= MAX_URL_LENGTH
        assert "#" not in url.replace("#/", "#!").partition("#!")[0]
        assert "@" not in host_of(url) and url.startswith(f"{origin_of(url)}/") and site_of(url)


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("http://b.test/book;jsessionid=A1?utm_source=x&line=4", "http://b.test/book?line=4"),
        ("http://b.test/?PHPSESSID=9", "http://b.test/"),
        ("http://b.test/fares.PDF?v=2", None),
        ("http://b.test/view?file=fares.pdf", "http://b.test/view?file=fares.pdf"),
    ],
)
def test_sessions_and_files_are_left_out(url, page):
    assert extract.page_url(url) == page


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('<iframe src="/box" width="600"></iframe>', True),
        ('<iframe src="/count" width="0" height="0"></iframe>', False),
        ('<noscript><iframe src="/count"></iframe></noscript>', False),
        ('<a href="/more">More</a>', False),
    ],
)
def test_a_trackers_frame_is_not_favoured(markup, shown):
    ((_, element),) = extract.link_elements(parse_page(f"<body>{markup}"))
    assert extract.is_embedded(element) == shown


@given(st.integers(0, 200), st.binary(max_size=20))
def test_a_damaged_sitemap_keeps_what_came_before_the_damage(cut, junk):
    whole = b"<urlset>" + b"".join(b"<url><loc>http://b.test/%d</loc></url>" % number for number in range(5))
    intact = whole[:cut].count(b"</url>")
    entries = list(sitemap_entries(whole[:cut] + junk))
    assert entries[:intact] == [(f"http://b.test/{number}", False) for number in range(intact)]


@given(st.lists(st.sampled_from([*"/.?=&-_aZ9", "..", ".html", "/p"]), max_size=10).map("".join))
def test_the_short_cut_for_plain_paths_agrees_with_the_url_standard(path):
    base = "https://bus.test:8443/a/b?c"
    assert extract.resolve(base, f"/p{path}") == join_url(base, f"/p{path}")
