"""How long a user waits for every row of a sheet, with default options, beside the floor that politeness sets."""

import json
import os
import resource
import subprocess
import time
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.testweb import FORMSCOUT
from crawler.settings import DOWNLOAD_DELAY, DOWNLOAD_TIMEOUT
from tests.webs import BOOK, Reply, form, link, page, serving

SITES, LATENCY = 1000, 0.3
SECTIONS = ["About us", "Our fleet", "News", "Timetables", "Contact", "Jobs", "Lost property", "Gallery", "Terms"]
STORY = "<p>We have carried the people of the valley to the coast and back for three generations.</p>" * 12
SELLS = {"own": "web", "drawn": "web", "phone": "phone", "silent": "unknown", "cut": "unknown", "down": "unknown"}


def never_answer(_):
    time.sleep(2 * DOWNLOAD_TIMEOUT)
    raise ConnectionAbortedError


def hang_up(_):
    raise ConnectionAbortedError


def site_of(kind: str, draw: Random) -> dict:
    if dead := {"silent": never_answer, "cut": hang_up, "down": Reply("Bad gateway", 502)}.get(kind):
        return dict.fromkeys(("*", "/robots.txt"), dead)
    menu = "".join(link(f"/p{number}", label) for number, label in enumerate(SECTIONS[: draw.randint(3, 9)]))
    menu = f"<nav>{menu}{BOOK}</nav>"
    ways = {
        "own": form(),
        "drawn": '<h2>Book bus tickets</h2><div id="booking"></div><script src="/app.js"></script>',
        "phone": "<h2>Tickets</h2><p>To book a seat, please call our office on 01632 960 123.</p>",
    }
    script = f"document.getElementById('booking').innerHTML = {json.dumps(form())}"
    return {
        "*": page(menu + STORY),
        "/book": page(menu + ways[kind]),
        "/app.js": Reply(script, headers={"Content-Type": "text/javascript"}),
    }


def kind_of(number: int) -> str:
    if number % 5 == 0:
        return ("silent", "cut", "down")[number // 5 % 3]
    return "drawn" if number % 10 == 1 else ("own", "phone")[number % 2]


def main() -> None:
    kinds, draw = {f"operator{number}.test": kind_of(number) for number in range(SITES)}, Random(1)
    with serving() as web, TemporaryDirectory() as folder:
        web.latency, web.sites = LATENCY, {host: site_of(kind, draw) for host, kind in kinds.items()}
        sheet = Path(folder, "sheet.csv")
        sheet.write_text("name,website\n" + "".join(f"{host[:-5]},http://{host}/\n" for host in kinds))
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), f"http://{web.address}")
        environment = os.environ | proxies | {"FORMSCOUT_HOME": folder, "FORMSCOUT_DB": "", "no_proxy": ""}
        began, own_cpu = time.monotonic(), time.process_time()
        subprocess.run([FORMSCOUT, "crawl", "--seeds", sheet], env=environment, check=True, capture_output=True)
        waited, own_cpu = time.monotonic() - began, time.process_time() - own_cpu
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        listed = subprocess.check_output([FORMSCOUT, "sites", "--format", "jsonl"], env=environment, text=True)
    rows = [json.loads(line) for line in listed.splitlines()]
    right = sum(row["sells"] == SELLS[kinds[row["seed"].split("/")[2]]] for row in rows)
    pages = Counter(hit.host for hit in web.hits if hit.path != "/app.js" and SELLS[kinds[hit.host]] != "unknown")
    floor = max(max(pages.values()) * (LATENCY + DOWNLOAD_DELAY) - DOWNLOAD_DELAY, DOWNLOAD_TIMEOUT)
    print(f"{SITES:,} rows in {waited:.0f} s, {waited / floor:.1f} times the floor of {floor:.0f} s")
    print(f"  {len(web.hits):,} requests; CPU {cpu:.0f} s, and {own_cpu:.0f} s for the test web")
    print(f"  {right:,} rows right; verdicts {dict(Counter(row['verdict'] for row in rows))}")


if __name__ == "__main__":
    main()
