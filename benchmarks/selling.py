"""How often `sells` is right on the written sites of tests/pages/sites, served on loopback and crawled.

python -m benchmarks.selling [--shared PATH] [PART]...

The sites that are judged wrongly are named, but for those that are held out. The shared folder is not read.
"""

import argparse
import json
import os
import re
import subprocess
import tomllib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlsplit

from benchmarks.labelled import WRITTEN
from benchmarks.testweb import FORMSCOUT
from storage.crawl.offers import ONLINE, UNKNOWN
from tests.webs import Reply, serving

HELD_OUT = "held_out"
SECURE_SCHEME = re.compile("https(?=://)")  # the server on loopback speaks no TLS


def read_sites(part):
    files = sorted((WRITTEN / "sites" / part).glob("*.toml"))
    return {file.stem: tomllib.loads(SECURE_SCHEME.sub("http", file.read_text(encoding="utf-8"))) for file in files}


def reply_of(site, page):
    if "redirect" in page:
        return Reply("", page.get("status", 302), {"Location": page["redirect"]})
    html, encoding = page.get("body", ""), page.get("encoding", "utf-8")
    if not page.get("bare"):
        html = site["layout"].replace("{title}", page.get("title", "")).replace("{body}", html)
    content_type = f"{page.get('type', 'text/html')}; charset={encoding}"
    return Reply(html.encode(encoding, "xmlcharrefreplace"), page.get("status", 200), {"Content-Type": content_type})


def survey(sites):
    """Return each site's row of `formscout sites` after one crawl of them all."""
    with serving() as web, TemporaryDirectory() as folder:
        for site in sites.values():
            for page in site["pages"]:
                url = urlsplit(page["url"])
                path = quote(url.path + "?" * bool(url.query) + url.query, "/?&=%,:+@;~")
                web.sites.setdefault(url.netloc, {})[path] = reply_of(site, page)
        answer = web.answer
        web.answer = lambda hit: answer(hit) if hit.host in web.sites else Reply("", 403)
        lines = [f"{name},{site['seed']}\n" for name, site in sites.items()]
        Path(folder, "sheet.csv").write_text("name,url\n" + "".join(lines), encoding="utf-8")
        kept = {name: value for name, value in os.environ.items() if not re.match("(?i)formscout_|.*_proxy", name)}
        environment = kept | dict.fromkeys(("http_proxy", "https_proxy"), f"http://{web.address}")

        def formscout(words):
            command = [FORMSCOUT, *words.split()]
            return subprocess.check_output(command, cwd=folder, env=environment | {"FORMSCOUT_HOME": folder}, text=True)

        formscout("crawl --seeds sheet.csv --delay 0 --render never")
        return {row["columns"]["name"]: row for row in map(json.loads, formscout("sites --format jsonl").splitlines())}


def marks_of(site, row):
    """Return what holds for the row. A site that could be read is not rightly `unknown`."""
    right, said = site["sells"].split("|"), row["sells"]
    is_online_right = any((said in ONLINE) == (one in ONLINE) for one in right) and (said != UNKNOWN or said in right)
    listed, offered = {entry["channel"] for entry in row["channels"]}, set(site.get("channels", ()))
    return {
        "sites": 1,
        "right about online sales": is_online_right,
        "right about `sells`": said in right,
        "to check": bool(row["check"]),
        "wrong about online sales, unflagged": not (is_online_right or row["check"]),
        "wrong about `sells`, unflagged": not (said in right or row["check"]),
        "channels offered": len(offered),
        "of those, listed": len(listed & offered),
        "listed but not offered": len(listed - offered),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared")
    parser.add_argument("parts", nargs="*", default=["tuning", "typical", HELD_OUT])
    for part in parser.parse_args().parts:
        sites, totals = read_sites(part), Counter()
        for name, row in survey(sites).items():
            totals.update(marks_of(sites[name], row))
            if part != HELD_OUT and (row["check"] or row["sells"] not in sites[name]["sells"].split("|")):
                proof = [entry["quote"] for entry in row["channels"][:1]]
                print(f"  {name}: {row['sells']} for {sites[name]['sells']}; check: {row['check']}", *proof)
        print(f"{part}:", "; ".join(f"{what}: {count}" for what, count in totals.items()))


if __name__ == "__main__":
    main()
