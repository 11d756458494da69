import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.politeness import robots


def allows(text, path):
    text = text if isinstance(text, bytes) else text.encode()
    return robots.parse(text, "Formscout").refusal(f"http://bus.test{path}") is None


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: Formscout/0.1\nDisallow: /", False),
        ("user-agent: FORMSCOUT (+http://example.org)\ndisallow: /", False),
        ("User-agent: form\nAllow: /\n\nUser-agent: *\nDisallow: /", False),
        ("User-agent: Formscout-news\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nUser-agent: formscout\nDisallow:", True),
        ("User-agent: *\nDisallow: /\nUser-agent: formscout", True),
        ("User-agent: formscout\nSitemap: /s\n\nUser-agent: other\nDisallow: /", False),
        ("User-agent: formscout\nDisallow: /a\nUser-agent: b\nAllow: /\nUser-agent: formscout\nDisallow: /", False),
        ("Disallow: /\nUser-agent: *\nAllow: /other", True),
        ("\ufeffUser-agent: * # all\rDisallow: / # of it", False),
        ("User-agent: *\nAllow: /index.html\nDisallow: /", False),
        ("<html><body>Not found</body></html>", True),
    ],
)
def test_the_group_for_the_whole_name_decides(text, allowed):
    assert allows(text, "/") == allowed


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("Disallow: /b\nAllow: /book", "/book", True),
        ("Allow: /b\nDisallow: /book", "/book", False),
        ("Disallow: /book\nAllow: /book", "/book", True),
        ("Disallow: /Book", "/book", True),
        ("Disallow: /*.asp$", "/a.asp?x", True),
        ("Disallow: /*?", "/a?x#/route", False),
        ("Disallow: /$", "/#/book", False),
        ("Disallow: /购票", "/%E8%B4%AD%E7%A5%A8/", False),
        ("Disallow: /%e8%b4%ad", "/%E8%B4%AD", False),
        ("Disallow: /%62ook", "/book", False),
        ("Disallow: /~a", "/%7Ea", False),
        ("Disallow: /a%2Fb", "/a/b", True),
        ("Disallow: /a%2A", "/a*", False),
        ("Disallow: /a%2A", "/ab", True),
        ("Disallow: /", "/robots.txt", True),
    ],
)
def test_the_longest_matching_path_decides(rules, path, allowed):
    assert allows(f"User-agent: *\n{rules}", path) == allowed


def test_only_whole_lines_of_the_first_512_kib_count():
    head = b"User-agent: *\nDisallow: /early\n#"
    text = head.ljust(robots.MAX_BYTES - len(b"\nDisallow: /"), b"x") + b"\nDisallow: /late\n"
    assert not allows(text, "/early") and allows(text, "/late") and allows(text[: robots.MAX_BYTES], "/")


def test_crawl_delay_is_the_groups_and_sitemaps_are_the_files():
    text = b"User-agent: a\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: inf\nCrawl-delay: 1.5\nSitemap: http://a/s"
    rules = robots.parse(text, "Formscout")
    assert (rules.crawl_delay, rules.sitemaps) == (1.5, ["http://a/s"])


def test_a_delay_for_another_crawler_is_not_ours():
    text = b"User-agent: other\nCrawl-delay: 900\n\nUser-agent: *\nDisallow: /admin"
    assert robots.parse(text, "Formscout").crawl_delay == 0


@given(st.text("ab*", max_size=6), st.booleans(), st.text("ab", max_size=8))
def test_wildcards_match_as_a_regular_expression_would(pattern, anchored, path):
    matches = re.match(f"/{pattern.replace('*', '.*')}{'$' * anchored}", f"/{path}")
    assert allows(f"User-agent: *\nDisallow: /{pattern}{'$' * anchored}", f"/{path}") == (not matches)
