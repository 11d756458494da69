"""A database as a large first crawl and a month of nights would leave it, and a writer that behaves like a crawl."""

import random
from datetime import timedelta

from sqlalchemy import func, insert, select, update

from formscout import recognise
from storage.database import Database
from storage.reviews import MAX_UNMARKED, Doubt, keep_doubt
from storage.schema import events, now, offers, results, run_outcomes, runs, seeds
from storage.site_tables import row_seeds, sheets, site_rows
from storage.text.folding import search_text
from tests.webs import form, link, page

NIGHTS = 30
MADE_UP = "made up for a benchmark"
WORDING = {
    "zh-Hans": ("{}长途汽车票网上订票_班次查询_时刻表", "北京 上海 成都 广州 西安", "出发地 目的地 乘车日期"),
    "en": ("Book bus tickets online from {} | Timetables", "Leeds Boston Perth Cork", "From To Departure"),
    "de": ("Fahrkarten ab {} günstig buchen", "München Zürich Köln", "Von Nach Hinfahrt"),
    "ru": ("Билеты на автобус: {}", "Москва Казань Омск", "Откуда Куда Дата"),
}
DESCRIPTION = recognise(page(form())).forms[0].description


def made_up_result(number, chance, seen):
    language = chance.choices(list(WORDING), (4, 4, 1, 1))[0]
    pattern, places, labels = WORDING[language]
    site = f"line{number // 2}.example"
    url, title = f"https://www.{site}/booking/{number}/search.html", pattern.format(chance.choice(places.split()))
    fields = {
        role: {"name": role, "id": f"txt_{role}", "label": label, "xpath": f"/html/body/div[2]/form/div[{n}]/input"}
        for n, (role, label) in enumerate(zip(("origin", "destination", "date"), labels.split(), strict=True), 1)
    }
    return {
        "topic": "hotels" if number % 1000 == 0 else "ticketing",
        "site": site,
        "host": f"www.{site}",
        "url": url,
        "fingerprint": f"{chance.getrandbits(64):016x}",
        "title": title,
        "score": chance.uniform(0.5, 1),
        "mode": chance.choice(["bus", "bus", "rail", "ferry", "air", None]),
        "language": language,
        "status": chance.choices(["live", "unreachable", "gone"], (90, 5, 5))[0],
        "first_seen": seen,
        "last_seen": seen,
        "purpose": "sale",
        "action": "/search",
        "method": "get",
        "fields": fields,
        "evidence": [f"The {role} field is labelled {field['label']}." for role, field in fields.items()],
        "description": DESCRIPTION,
        "tree": [["form", -1], *(["div", node // 3] for node in range(29))],
        "path": [{"url": f"https://www.{site}/", "anchor": ""}, {"url": url, "anchor": "Tickets"}],
        "search_text": search_text(title, url, fields),
    }


def made_up_offer(seed, result_id, at, vendor=None):
    offer = {"topic": "ticketing", "seed": seed, "name": str(result_id), "result_id": result_id, "vendor": vendor}
    offer |= {"channel": "vendor" if vendor else "web", "relation": "frame" if vendor else "own", "chance": 0.9}
    offer |= {"url": seed, "page": seed, "route": [seed], "approach": [], "quote": "网上订票", "is_told": True}
    return offer | {"status": "live", "first_seen": at, "last_seen": at}


def fill(url, count):
    chance, start = random.Random(1), now() - timedelta(days=NIGHTS + 1)
    database = Database(url)
    with database.write() as connection:
        if connection.scalar(select(runs.c.judged_with).limit(1)) == MADE_UP:
            return
        if any(connection.scalar(select(func.count()).select_from(table)) for table in (results, runs)):
            raise SystemExit("the benchmark needs an empty database")
        _add_run(connection, "crawl", start, count * 20)
        for first in range(1, count + 1, 5000):
            times = {n: start + timedelta(seconds=n / 10) for n in range(first, min(first + 5000, count + 1))}
            connection.execute(insert(results), [made_up_result(n, chance, at) for n, at in times.items()])
            connection.execute(insert(events), [_event(n, 1, "new", at) for n, at in times.items()])
        _add_stations(connection, count, start)
        html = page(form() + "".join(link(f"/{n}", f"Route {chance.getrandbits(64)}") for n in range(2000)))
        for number in range(MAX_UNMARKED):
            host, score = f"doubt{number}.example", chance.uniform(0.1, 0.9)
            keep_doubt(connection, "ticketing", Doubt(host, "", f"https://{host}/", host, score, 0.5, html))
        for night in range(1, NIGHTS + 1):
            at = start + timedelta(days=night)
            _add_run(connection, "nightly", at, count)
            turns = [(chance.randint(1, count), chance.choice(["changed", "gone"])) for _ in range(count // 200 + 1)]
            connection.execute(insert(events), [_event(n, night + 1, kind, at) for n, kind in turns])
    if url.startswith("postgres"):  # as the server would by itself within minutes
        with database.read() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM ANALYZE")
    database.close()  # or SQLite would go on reading it all from its write-ahead log


def keep_writing(url, count, pause, started, stop):
    """Each transaction re-checks 50 results and finds a new one."""
    database, chance = Database(url), random.Random(2)
    while not stop.wait(pause):
        with database.write() as connection:
            checked = results.c.id.in_(chance.choices(range(1, count + 1), k=50))
            connection.execute(update(results).where(checked).values(last_seen=now()))
            row = made_up_result(chance.randrange(count), chance, now())
            number = connection.scalar(insert(results).returning(results.c.id), row)
            connection.execute(insert(events), _event(number, NIGHTS + 1, "new", now()))
        started.set()


def _add_stations(connection, count, at):
    """A sheet with a row for each site, which offers that site's two results."""
    sheet = {"topic": "ticketing", "name": "stations.xlsx", "path": "", "headings": {"": ["车站"]}, "checksum": ""}
    place = connection.scalar(insert(sheets).returning(sheets.c.id), sheet)
    for first in range(1, count // 2, 2500):
        rows, links, offered = [], [], []
        for number in range(first, min(first + 2500, count // 2)):
            seed, name = f"https://www.line{number}.example/", f"第{number}客运站"
            row = {"id": number, "topic": "ticketing", "origin": "user", "place": place, "verdict": "found"}
            row |= {"stale": False, "search_text": f"{name} {seed}", "seed": seed, "name": name}
            rows.append(row | {"seeds": [seed], "cells": {"车站": name}})
            links.append({"row_id": number, "seed": seed, "topic": "ticketing"})
            offered += [made_up_offer(seed, result, at) for result in (2 * number, 2 * number + 1)]
        added = [{"topic": "ticketing", "url": row["seed"], "origin": "user", "added_at": at} for row in rows]
        for table, values in ((seeds, added), (site_rows, rows), (row_seeds, links), (offers, offered)):
            connection.execute(insert(table), values)


def _add_run(connection, kind, at, fetches):
    row = {"topic": "ticketing", "kind": kind, "options": {}, "judged_with": MADE_UP, "reason": "finished"}
    row |= {"started_at": at, "alive_at": at, "ended_at": at + timedelta(hours=3), "fetches": fetches}
    number = connection.scalar(insert(runs).returning(runs.c.id), row)
    shares = {"ok": 0.9, "http_404": 0.05, "timeout": 0.03, "dns": 0.02}
    counts = [{"run_id": number, "outcome": name, "pages": int(share * fetches)} for name, share in shares.items()]
    connection.execute(insert(run_outcomes), counts)


def _event(number, run_id, kind, at):
    url = f"https://www.line{number // 2}.example/booking/{number}/search.html"
    event = {"topic": "ticketing", "result_id": number, "run_id": run_id, "kind": kind, "at": at, "url": url}
    return event | {"fetches": number * 20, "seeds": [f"https://www.line{number // 2}.example/"]}
