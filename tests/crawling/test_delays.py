"""Politeness by itself, on a clock that the test moves."""

import math
from collections import Counter
from email.utils import formatdate
from time import time

import pytest

from crawler.politeness.delays import Delays, retry_after_seconds


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


def send_eagerly(delay, hosts, address=None, workers=1):
    """The moments at which each host is asked, always as early as it may be."""
    clock, moments = Clock(), []
    delays = Delays(delay, workers, clock)
    for host in hosts:
        clock.now = max(clock.now, delays.ready_at(host))
        delays.begin_request(host)
        clock.now += delays.take_address_turn(host, address or host)
        moments.append(clock.now)
        delays.end_request(host, was_sent=True)
    return moments


def most_in(seconds, moments):
    return max(Counter(int(moment / seconds) for moment in moments).values())


@pytest.mark.parametrize("delay", [1, 5])
def test_a_host_a_site_and_an_address_each_have_their_rate(delay):
    assert most_in(delay, send_eagerly(delay, ["bus.test"] * 20)) == 1
    assert most_in(delay, send_eagerly(delay, [f"t{number}.bus.test" for number in range(50)])) == 4
    sites = [f"bus{number}.test" for number in range(100)]
    assert most_in(delay, send_eagerly(delay, sites, "192.0.2.1")) == 10
    assert most_in(delay, send_eagerly(delay, sites, "192.0.2.1", workers=2)) == 5
    assert most_in(delay, send_eagerly(delay, sites)) == 100


def test_a_host_is_busy_during_a_request_and_rests_only_after_one_that_was_sent():
    delays = Delays(1, clock=Clock())
    delays.begin_request("bus.test")
    assert delays.ready_at("bus.test") == math.inf
    delays.end_request("bus.test", was_sent=False)
    assert delays.ready_at("bus.test") == pytest.approx(Clock.now)


@pytest.mark.parametrize(("crawl_delay", "wait", "is_away"), [(5, 5, False), (120, 1, True)])
def test_a_crawl_delay_is_waited_out_or_leaves_the_host_to_a_later_run(crawl_delay, wait, is_away):
    delays = Delays(1, clock=Clock())
    delays.set_crawl_delay("bus.test", crawl_delay)
    delays.begin_request("bus.test")
    delays.end_request("bus.test", was_sent=True)
    assert (delays.ready_at("bus.test"), delays.is_away("bus.test")) == (Clock.now + wait, is_away)
    assert delays.rest_left("bus.test") == crawl_delay


def test_a_long_retry_after_gives_the_host_up_and_keeps_nobody_waiting():
    delays = Delays(1, clock=Clock())
    delays.note_failed_request("bus.test", "http_503", 0.1, retry_after=3600)
    assert delays.given_up("bus.test") == "http_503" and not delays.is_worth_retrying("bus.test", 2)
    assert delays.ready_at("bus.test") <= Clock.now and delays.rest_left("bus.test") == 3600


def test_a_shorter_retry_after_is_waited_out_once():
    delays = Delays(1, clock=Clock())
    delays.note_failed_request("bus.test", "http_429", 0.1, retry_after=45)
    assert delays.is_worth_retrying("bus.test", 2)
    delays.back_off("bus.test", 1)
    assert delays.ready_at("bus.test") == Clock.now + 45
    delays.note_failed_request("bus.test", "http_429", 0.1, retry_after=45)
    assert delays.given_up("bus.test") == "http_429"


def test_five_failed_pages_in_a_row_give_a_host_up():
    delays = Delays(1)
    for outcome in [*["timeout"] * 4, "http_404", *["timeout"] * 4]:
        delays.note_outcome("bus.test", outcome)
    assert not delays.given_up("bus.test")
    delays.note_outcome("bus.test", "dns")
    assert delays.given_up("bus.test") == "dns"


def test_retries_back_off_and_stop_when_the_host_has_cost_too_much():
    delays = Delays(0, clock=Clock())
    for retries, wait in [(1, 2), (2, 4), (3, 4)]:
        delays.back_off("bus.test", retries)
        assert delays.ready_at("bus.test") == Clock.now + wait
    delays.note_failed_request("bus.test", "timeout", 30, 0)
    assert not delays.is_worth_retrying("bus.test", 2) and delays.is_worth_retrying("bus.test", 5)


def test_retry_after_is_seconds_or_a_date():
    assert [retry_after_seconds(header) for header in (b" 7 ", b"soon", None, b"-3", b"\xb2")] == [7, 0, 0, 0, 0]
    assert 3000 < retry_after_seconds(formatdate(time() + 3600, usegmt=True).encode()) <= 3600


def test_a_silent_host_costs_a_time_out_and_a_half_and_one_that_was_merely_linked_to_a_half():
    delays = Delays(0, clock=Clock())
    assert [delays.timeout_for("bus.test", 20, is_wanted) for is_wanted in (True, False)] == [20, 10]
    delays.note_failed_request("bus.test", "timeout", 20, 0)
    assert delays.is_worth_retrying("bus.test", 2) and not delays.is_worth_retrying("bus.test", 2, is_wanted=False)
    delays.back_off("bus.test", 1)
    assert delays.timeout_for("bus.test", 20, True) == 8
    delays.note_failed_request("bus.test", "timeout", 8, 0)
    assert not delays.is_worth_retrying("bus.test", 2)
    delays.note_answer("bus.test")
    assert delays.timeout_for("bus.test", 20, False) == 20 and delays.is_worth_retrying("bus.test", 2, is_wanted=False)


def test_a_host_whose_pages_keep_failing_is_not_retried_until_one_works():
    delays = Delays(0)
    for outcome, is_retried in [("http_500", True), ("http_500", False), ("ok", True)]:
        delays.note_outcome("bus.test", outcome)
        assert delays.is_worth_retrying("bus.test", 2) == is_retried
