"""Results, runs and events written straight into a database."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import insert, select

from recognition.hosts import host_of, site_of
from storage.schema import events, results, run_outcomes, runs
from storage.text.folding import search_text

DAY_ONE = datetime(2026, 3, 1, 12, tzinfo=UTC)
TREE = [["form", -1], ["div", 0], ["div", 0], ["input", 1], ["input", 2]]


def day(number):
    return DAY_ONE + timedelta(days=number - 1)


def fields(**labels):
    return {
        role: {"name": role, "id": None, "label": label, "xpath": f"//input[{place}]"}
        for place, (role, label) in enumerate(labels.items(), 1)
    }


def add_result(database, url, title="Tickets", **values):
    row = {"topic": "ticketing", "site": site_of(url), "host": host_of(url), "url": url, "title": title}
    row |= {"fingerprint": url, "score": 0.9, "status": "live", "first_seen": DAY_ONE, "last_seen": DAY_ONE}
    row |= {"fields": fields(origin="From", destination="To"), "evidence": [], "tree": TREE, "path": []}
    row |= values
    row["search_text"] = search_text(title, url, row["fields"])
    with database.write() as connection:
        return connection.scalar(insert(results).returning(results.c.id), row)


def add_run(database, started_at, kind="crawl", outcomes=(), **values):
    ended_at = started_at + timedelta(seconds=90)
    row = {"topic": "ticketing", "kind": kind, "options": {}, "judged_with": "", "started_at": started_at}
    row |= {"alive_at": ended_at, "ended_at": ended_at, "reason": "finished"}
    with database.write() as connection:
        number = connection.scalar(insert(runs).returning(runs.c.id), row | values)
        for outcome, pages in dict(outcomes).items():
            connection.execute(insert(run_outcomes), {"run_id": number, "outcome": outcome, "pages": pages})
    return number


def add_event(database, result_id, kind, at, url="https://a.test/", **values):
    with database.write() as connection:
        connection.execute(
            insert(events),
            {
                "topic": connection.scalar(select(results.c.topic).filter_by(id=result_id)),
                "result_id": result_id,
                "kind": kind,
                "at": at,
                "url": url,
            }
            | values,
        )


def add_sample(database):
    """Five results over a crawl and a nightly run; the last was marked wrong."""
    chinese = fields(origin="出 发 地", destination="目的地", date="乘车日期")
    path = [{"url": "https://links.test/", "anchor": ""}, {"url": "https://www.keyun.test/", "anchor": "网上购票"}]
    bus = {"mode": "bus", "language": "zh-Hans", "fields": chinese, "path": path, "evidence": ["origin is 出发地"]}
    add_result(database, "https://www.keyun.test/", "北京长途汽车票", score=0.99, last_seen=day(3), **bus)
    rail = {"mode": "rail", "language": "de", "status": "unreachable", "cause": "timeout", "unreachable_since": day(3)}
    add_result(database, "https://bahn.alpen.test/suche", "Züge ab ZÜRICH", score=0.8, **rail)
    air = {"mode": "air", "language": "en", "first_seen": day(3), "last_seen": day(3)}
    add_result(database, "https://fly.alpen.test/", "Alpine flights", score=0.7, **air)
    add_result(database, "https://ferry.test/book", "Island ferries", mode="ferry", language="en", status="gone")
    add_result(database, "https://parcels.test/", "Send a parcel", rejected=True, first_seen=day(3))
    crawl = add_run(database, day(1), fetches=40, outcomes={"ok": 35, "dns": 1, "http_503": 4})
    nightly = add_run(database, day(3), "nightly", fetches=12, outcomes={"not_modified": 11, "timeout": 1})
    for number, fetches in ((1, 3), (2, 10), (4, 22)):
        add_event(database, number, "new", day(1), run_id=crawl, fetches=fetches)
    facts = {"differences": [{"trait": "field", "role": "date", "old": None, "new": "乘车日期"}]}
    told = {"code": "form_changed", "facts": facts, "detail": "date added: 乘车日期"}
    add_event(database, 1, "changed", day(3), "https://www.keyun.test/", run_id=nightly, **told)
    add_event(
        database,
        2,
        "unreachable",
        day(3),
        run_id=nightly,
        code="unreachable",
        facts={"cause": "timeout"},
        detail="timeout",
    )
    add_event(database, 3, "new", day(3), "https://fly.alpen.test/", run_id=nightly, fetches=5)
    add_event(database, 4, "gone", day(3), "https://ferry.test/book", run_id=nightly)
    add_event(database, 5, "new", day(3), "https://parcels.test/", run_id=nightly, fetches=6)
