from itertools import count

from crawler.download.concurrency import ConcurrencyLimit


def allowed_after(pages):
    limit = ConcurrencyLimit()
    for _ in range(pages):
        limit.count_page()
    return next(under_way for under_way in count() if not limit.has_room(under_way))


def test_a_busy_crawl_chooses_only_a_small_share_of_its_pages_early():
    assert [allowed_after(pages) for pages in (0, 100, 600, 50_000)] == [8, 8, 30, 64]
