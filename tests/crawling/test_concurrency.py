from itertools import count

from crawler.download import concurrency
from crawler.download.concurrency import TICK_SECONDS, ConcurrencyLimit


def allowed_after(pages):
    limit = ConcurrencyLimit()
    for _ in range(pages):
        limit.count_page()
    return next(under_way for under_way in count() if not limit.has_room(under_way))


def test_a_busy_crawl_chooses_only_a_small_share_of_its_pages_early():
    assert [allowed_after(pages) for pages in (0, 100, 600, 50_000)] == [8, 8, 30, 64]


def test_the_room_that_idle_time_gave_is_taken_back_by_one_long_busy_tick(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(concurrency, "monotonic", lambda: now[0])
    monkeypatch.setattr(concurrency, "thread_time", lambda: 0)
    limit = ConcurrencyLimit()

    def tick(seconds):
        limit.begin_tick()
        now[0] += seconds
        limit.end_tick()

    for _ in range(30):
        tick(TICK_SECONDS)
    assert limit.has_room(90)
    tick(2)
    assert not limit.has_room(8)
