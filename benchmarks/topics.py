"""How good a topic learned from ten pages is on other sites, and what learning and using it cost."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from recognition.judge import judge
from recognition.learning.learn import learn
from recognition.learning.measuring import draft_topic, sketch_page
from recognition.learning.saving import save_lesson
from recognition.page import Page, parse_page
from recognition.topics.folder import read_topic
from recognition.topics.topic import Topic

SCORED = {
    "login": "login, log in, sign in",
    "registration": "register, sign up, create account",
    "contact": "contact, message, comment",
    "recovery": "forgot password, reset password",
    "newsletter": "newsletter, subscribe",
}
FURTHER = {"search": "search", "order": "add to cart, buy", "ticket": "tickets, book"}
WRITTEN = Path(__file__).parents[1] / "tests/pages/tuning"
Row = dict[str, Any]


def read_rows(folder: Path) -> list[Row]:
    rows = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    return [row | {"page": parse_page((folder / row["file"]).read_bytes())} for row in rows]


def has_kind(row: Row, kind: str) -> bool | None:
    """None where the labels do not tell."""
    if kind == "ticket":
        return bool(row["label"] == "ticket")
    forms = row.get("forms", ["unlabelled"])
    return True if kind in forms else None if {"unlabelled", "skipped"} & set(forms) else False


def teach(keywords: str, having: list[Page], lacking: list[Page]) -> Topic:
    words = keywords.split(", ")
    draft = draft_topic(words)
    sketched = [[sketch_page("", page, draft) for page in pages] for pages in (having, lacking)]
    with TemporaryDirectory() as home:
        save_lesson(Path(home, "topic"), learn(draft, [one for one in sketched[0] if one.sketches], sketched[1]), words)
        return read_topic(Path(home, "topic"))


def f1_of_draw(rows: list[Row], kind: str, keywords: str, counter_examples: int, seed: int) -> float:
    """Examples come from half of the sites, one page from each, and the other half is judged."""
    random, sites = Random(seed), sorted({row["site"] for row in rows})
    taught = set(random.sample(sites, len(sites) // 2))
    having, lacking = (
        list(
            {row["site"]: row["page"] for row in rows if row["site"] in taught and has_kind(row, kind) is side}.values()
        )
        for side in (True, False)
    )
    draws = [
        random.sample(pages, min(count, len(pages))) for pages, count in ((having, 10), (lacking, counter_examples))
    ]
    topic = teach(keywords, *draws)
    tested = [row for row in rows if row["site"] not in taught and has_kind(row, kind) is not None]
    verdicts = [(judge(row["page"], topic).match, bool(has_kind(row, kind))) for row in tested]
    return 2 * sum(found and wanted for found, wanted in verdicts) / sum(found + wanted for found, wanted in verdicts)


def print_quality(corpus: list[Row], draws: int) -> None:
    settings = {"as scored": (50, True), "no counter-examples": (0, True), "name for keywords": (50, False)}
    print(f"{f'mean F1 of {draws} draws':22}" + "".join(f"{name:>22}" for name in settings))
    table = {}
    for kind, keywords in (SCORED | FURTHER).items():
        rows = corpus + read_rows(WRITTEN) if kind == "ticket" else corpus
        table[kind] = [
            fmean(f1_of_draw(rows, kind, keywords if given else kind, count, seed) for seed in range(draws))
            for count, given in settings.values()
        ]
    table["mean of the first five"] = [fmean(column) for column in zip(*(table[kind] for kind in SCORED), strict=True)]
    for kind, figures in table.items():
        print(f"{kind:22}" + "".join(f"{figure:22.3f}" for figure in figures))


def print_speed(corpus: list[Row], folder: Path) -> None:
    having, lacking = ([row["file"] for row in corpus if has_kind(row, "login") is side] for side in (True, False))
    for count in (10, 100):
        with TemporaryDirectory() as home:
            command = [sys.executable, "-m", "formscout", "topic", "learn", "login"]
            command += [f"--examples={folder / file}" for file in having[:count]]
            command += [f"--counter-examples={folder / file}" for file in lacking[: 5 * count]]
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True, env=os.environ | {"FORMSCOUT_HOME": home})
            seconds = time.perf_counter() - start
            topic, start = read_topic(Path(home, "topics/login")), time.process_time()
        for row in corpus:
            judge(row["page"], topic)
        each = (time.process_time() - start) / len(corpus)
        print(
            f"topic learn, {count} + {len(lacking[: 5 * count])} pages: {seconds:.1f} s; a verdict {each * 1e3:.2f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=5)
    options = parser.parse_args()
    unpack = [sys.executable, str(options.shared / "testweb/corpus.py"), "pages"]
    folder = Path(subprocess.check_output(unpack, text=True).strip())
    corpus = read_rows(folder)
    print_quality(corpus, options.draws)
    print_speed(corpus, folder)


if __name__ == "__main__":
    main()
