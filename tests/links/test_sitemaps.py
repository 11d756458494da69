import gzip
import tracemalloc

import pytest

from crawler.links.sitemaps import MAX_SITEMAP_URLS, sitemap_entries

URL = "http://b.test/a?x=1&copy=2"
ESCAPED = URL.replace("&", "&amp;")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "text",
    [
        f"<urlset><url><loc>\n {ESCAPED} </loc><image:image><image:loc>http://b.test/i</image:loc></url></urlset>",
        f"<b>Warning</b> on line 3\n<?xml version='1.0'?><urlset><url><loc>{URL}</loc></url>",
        f"<s:urlset xmlns:s='x'><s:url><s:loc><![CDATA[{URL}]]></s:loc></s:url></s:urlset>",
        f"<rss version='2.0'><channel><item><link>{ESCAPED}</link></item></channel></rss>",
        f"<feed><entry><link rel='alternate' href='{ESCAPED}'/></entry></feed>",
        f"\ufeff{URL}\r\n\r\n",
        f"# Our pages\n{URL}",
    ],
)
def test_every_format_gives_its_address(text, pack):
    assert list(sitemap_entries(pack(text.encode()))) == [(URL, False)]


def test_an_index_names_sitemaps_and_a_web_page_nothing():
    assert list(sitemap_entries(b"<sitemapindex><sitemap><loc>/all.xml</loc>")) == [("/all.xml", True)]
    assert not list(sitemap_entries(b"<html><link href='/a.css'>Not found. Try\nhttp://b.test/\n"))


@pytest.mark.parametrize("entry", ["<url><loc>{}</loc></url>", "{}\n"])
def test_the_largest_sitemap_is_read_whole(entry):
    urls = [f"http://b.test/{number}" for number in range(MAX_SITEMAP_URLS + 5)]
    text = "<urlset>" * entry.startswith("<") + "".join(map(entry.format, urls))
    assert [url for url, _ in sitemap_entries(gzip.compress(text.encode(), 1))] == urls[:MAX_SITEMAP_URLS]


def test_a_packed_bomb_takes_little_memory():
    padding = gzip.compress(b" " * 2**20)
    bomb = gzip.compress(b"<urlset>") + padding * 49 + gzip.compress(b"<loc>/in</loc>") + padding * 2000
    tracemalloc.start()
    entries = list(sitemap_entries(bomb + gzip.compress(b"<loc>/beyond</loc>")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert entries == [("/in", False)] and peak < 5 * 2**20
