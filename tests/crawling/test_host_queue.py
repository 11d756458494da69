from hypothesis import given
from hypothesis import strategies as st

from crawler.frontier.hosts import Host, HostQueue, Site

OFFERS = st.lists(st.tuples(st.integers(0, 5), st.floats(0.01, 1), st.integers(0, 10)))


@given(OFFERS, st.integers(0, 10))
def test_ready_hosts_come_best_first_and_once_each(offers, now):
    site, queue, latest = Site(1, "bus.test", 0, 0, 0), HostQueue(), {}
    hosts = [Host(number, f"{number}.bus.test", site, False, 0) for number in range(6)]
    for number, priority, ready_at in offers:
        hosts[number].ready_at, latest[number] = ready_at, priority
        queue.put(hosts[number], priority)
    taken = []
    while best := queue.best(now):
        taken.append(best[0])
        best[1].ticket = 0
    assert taken == sorted((latest[number] for number in latest if hosts[number].ready_at <= now), reverse=True)
