"""A large sheet, the database that a month of nights would leave of it, and a writer that behaves like a crawl."""

import random
from datetime import timedelta

from sqlalchemy import insert, select, update
from xlsxwriter import Workbook

from formscout import recognise
from storage.crawl.observations import Observation, save_observations
from storage.database import Database
from storage.reviews import MAX_UNMARKED, Doubt, keep_doubt
from storage.schema import events, now, offers, results, run_outcomes, runs, seeds
from storage.site_tables import site_rows
from storage.text.folding import search_text
from tests.webs import form, link, page

NIGHTS = 30
PAGES_OF_A_SITE = 6
TOWNS = "清江 松溪 云岭 海州 白沙 青山 临河 东平 南安 北川 金湖 桃源 柳林 梅县 兰溪 竹山"
WORDING = {
    "zh-Hans": ("{}长途汽车票网上订票_班次查询_时刻表", "北京 上海 成都 广州 西安", "出发地 目的地 乘车日期"),
    "en": ("Book bus tickets online from {} | Timetables", "Leeds Boston Perth Cork", "From To Departure"),
    "de": ("Fahrkarten ab {} günstig buchen", "München Zürich Köln", "Von Nach Hinfahrt"),
    "ru": ("Билеты на автобус: {}", "Москва Казань Омск", "Откуда Куда Дата"),
}
FORM = recognise(page(form())).forms[0]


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
        "description": FORM.description,
        "signature": FORM.signature._asdict(),
        "tree": [["form", -1], *(["div", node // 3] for node in range(29))],
        "path": [{"url": f"https://www.{site}/", "anchor": ""}, {"url": url, "anchor": "Tickets"}],
        "search_text": search_text(title, url, fields),
    }


def write_sheet(path, count):
    towns = TOWNS.split()
    with Workbook(path, {"strings_to_urls": False, "constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["序号", "地市", "车站名称", "网址", "电话"])
        for number in range(1, count + 1):
            city, town = towns[number % 7], towns[number % len(towns)]
            cells = [number, f"{city}市", f"{town}第{number}汽车站", f"www.s{number}.example", f"0571-8{number:07}"]
            sheet.write_row(number, 0, cells)


def pretend_nights(url):
    """Of ten sites four have two forms each, half of them through one of 100 vendors, and one is down."""
    chance, start = random.Random(1), now() - timedelta(days=NIGHTS + 1)
    with Database(url).write() as connection:
        urls, found = list(connection.scalars(select(seeds.c.url))), []
        _add_run(connection, "crawl", start, len(urls) * PAGES_OF_A_SITE)
        for number, seed in enumerate(urls):
            at = start + timedelta(seconds=number / 10)
            outcome, paths = ("dns", [""]) if number % 10 == 9 else ("ok", ["", *range(1, PAGES_OF_A_SITE)])
            visits = [Observation(f"{seed}{path}", outcome, at, judged_with="made up") for path in paths]
            save_observations(connection, "ticketing", visits, is_pending=False)
            vendor = f"vendor{chance.randrange(100)}.example" if number % 2 else None
            for _ in range(2 * (number % 10 < 4)):
                result = made_up_result(len(found) + 1, chance, at) | {"topic": "ticketing", "settled": True}
                found.append((connection.scalar(insert(results).returning(results.c.id), result), seed))
                connection.execute(insert(offers), _offer(*found[-1], at, vendor))
        connection.execute(insert(events), [_event(*find, 1, "new", start) for find in found])
        for night in range(1, NIGHTS + 1):
            at = start + timedelta(days=night)
            _add_run(connection, "nightly", at, len(urls))
            turns = [(*find, night + 1, chance.choice(["changed", "gone"]), at) for find in found[night::200]]
            connection.execute(insert(events), [_event(*turn) for turn in turns])
        html = page(form() + "".join(link(f"/{n}") for n in range(1000)))
        for number in range(MAX_UNMARKED):
            host, score = f"doubt{number}.example", chance.uniform(0.1, 0.9)
            keep_doubt(
                connection, "ticketing", Doubt(host, "", f"https://{host}/", host, score, 0.5, html, FORM.signature)
            )
        connection.execute(update(site_rows).values(stale=True))
        connection.exec_driver_sql("ANALYZE" if url.startswith("postgres") else "SELECT 1")


def keep_writing(url, count, started, stop):
    """Each transaction re-checks 50 results and finds a new one, ten times a second."""
    database, chance = Database(url), random.Random(2)
    while not stop.wait(0.1):
        with database.write() as connection:
            checked = results.c.id.in_(chance.choices(range(1, count + 1), k=50))
            connection.execute(update(results).where(checked).values(last_seen=now()))
            row = made_up_result(chance.randrange(count), chance, now())
            number = connection.scalar(insert(results).returning(results.c.id), row)
            connection.execute(insert(events), _event(number, row["url"], NIGHTS + 1, "new", now()))
        started.set()


def _offer(result_id, seed, at, vendor):
    offer = {"topic": "ticketing", "seed": seed, "name": str(result_id), "result_id": result_id, "vendor": vendor}
    offer |= {"channel": "vendor" if vendor else "web", "relation": "frame" if vendor else "own", "chance": 0.9}
    offer |= {"url": seed, "page": seed, "route": [seed], "approach": [], "quote": "网上订票", "is_told": True}
    return offer | {"status": "live", "first_seen": at, "last_seen": at}


def _add_run(connection, kind, at, fetches):
    row = {"topic": "ticketing", "kind": kind, "options": {}, "judged_with": "made up", "reason": "finished"}
    row |= {"started_at": at, "alive_at": at, "ended_at": at + timedelta(hours=3), "fetches": fetches}
    number = connection.scalar(insert(runs).returning(runs.c.id), row)
    shares = {"ok": 0.9, "http_404": 0.05, "timeout": 0.03, "dns": 0.02}
    counts = [{"run_id": number, "outcome": name, "pages": int(share * fetches)} for name, share in shares.items()]
    connection.execute(insert(run_outcomes), counts)


def _event(result_id, seed, run_id, kind, at):
    event = {"topic": "ticketing", "result_id": result_id, "run_id": run_id, "kind": kind, "at": at, "url": seed}
    return event | {"fetches": result_id * 5, "seeds": [seed]}
