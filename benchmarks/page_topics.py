"""Topics of pages, each learned from a few examples and judged on other sites, and what their verdicts cost.

python -m benchmarks.page_topics --shared PATH

The kinds are the real pages' categories, the pages that stand for one form, and the whole sites' own pages by their
file names. `timetables` is held against the whole sites' labels.
"""

import argparse
import json
import re
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import fmean
from zlib import crc32

from benchmarks.labelled import read_set, unpacked
from recognition.errors import UnreadablePage
from recognition.judge import judge
from recognition.learning.metrics import count
from recognition.learning.page_topics import learn_page_topic
from recognition.matching.page_features import lines_of
from recognition.matching.scorer import chance
from recognition.page import parse_page
from recognition.topics.folder import load_topic

EXAMPLES, COUNTER_EXAMPLES, SPLITS = 20, 60, 3
BY_FORM = ("registration", "contact", "recovery")
BY_FILE = {"contact page": "conta[ck]t|kontakt", "about page": "about|sobre|nosotros|quienes|chi-?siamo|company"}


def site_pages(shared):
    folder = unpacked("sites", shared)
    for site in map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()):
        for path in sorted((folder / site["site"]).rglob("*.htm*")):
            with suppress(UnreadablePage):
                url = f"http://{path.relative_to(folder)}"
                yield site | {"path": path, "url": url, "page": parse_page(path.read_bytes(), url=url)}


def kinds(pages, of_sites):
    """Yield each kind's name, with its pages and the others."""
    filed = [row for row in pages if row.get("category")]
    for name in ("news", "portal"):
        yield name, [(row, row["category"] == name) for row in filed]
    for name in BY_FORM:
        yield name, [(row, name in row["forms"]) for row in pages if set(row.get("forms", ())) & {"login", *BY_FORM}]
    distinct = {(row["page"].title, *lines_of(row["page"])[:5]): row for row in of_sites}.values()
    for name, pattern in BY_FILE.items():
        yield name, [(row, bool(re.search(pattern, row["url"].lower()))) for row in distinct]


def learned(name, rows, split):
    """Return what two thirds of the sites teach, and its F1 on the rest, where one page in four is of the kind."""

    def some(is_test, is_wanted, most):
        part = [
            row for row, label in rows if (crc32(row["site"].encode()) % SPLITS == split, label) == (is_test, is_wanted)
        ]
        return [(str(row["path"]), row["page"]) for row in Random(split).sample(part, min(most, len(part)))]

    lesson = learn_page_topic([name], some(False, True, EXAMPLES), some(False, False, COUNTER_EXAMPLES))
    wanted = some(True, True, len(rows))
    tests = {True: wanted, False: some(True, False, 3 * len(wanted))}
    scores = [(judge(page, lesson.topic).score, label) for label, part in tests.items() for _, page in part]
    return lesson.topic, count(scores, chance(lesson.cut)).f1 or 0, max(count(scores, cut).f1 or 0 for cut, _ in scores)


def milliseconds(topic, shared):
    pages = [row["page"] for row in read_set("pages", shared)]
    start = time.process_time()
    for page in pages:
        judge(page, topic)
    return 1000 * (time.process_time() - start) / len(pages)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    shared = parser.parse_args().shared
    of_sites, timetables = list(site_pages(shared)), load_topic("timetables")
    print(f"{'':16}{'F1':>6}{'at the best threshold':>24}")
    for name, rows in kinds(read_set("pages", shared), of_sites):
        topics, f1, best = zip(*(learned(name, rows, split) for split in range(SPLITS)), strict=True)
        print(f"{name:16}{fmean(f1):6.2f}{fmean(best):24.2f}")
    found = {row["site"] for row in of_sites if judge(row["page"], timetables).match}
    tally = Counter((label, site in found) for site, label in {(row["site"], row["timetable"]) for row in of_sites})
    print(
        f"\nSites with a timetable: {tally[True, True]} found, {tally[True, False]} missed, {tally[False, True]} false"
    )
    for name, topic in {"ticketing": load_topic("ticketing"), "timetables": timetables, "learned": topics[0]}.items():
        print(f"{name:16}{milliseconds(topic, shared):6.2f} ms of CPU for a verdict")


if __name__ == "__main__":
    main()
