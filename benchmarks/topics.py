"""How good a topic learned from ten pages is on other sites, and what learning and using it cost."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.labelled import Row, read_set
from recognition.judge import judge
from recognition.learning.learn import learn_form_topic
from recognition.learning.metrics import count
from recognition.learning.topic_writing import save_lesson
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


def has_kind(row: Row, kind: str) -> bool | None:
    """None where the labels do not tell."""
    if kind == "ticket":
        return bool(row["label"] == "ticket")
    forms = row.get("forms", ["unlabelled"])
    return True if kind in forms else None if {"unlabelled", "skipped"} & set(forms) else False


def teach(keywords: str, having: list[Row], lacking: list[Row]) -> Topic:
    pages = ([(row["file"], row["page"]) for row in rows] for rows in (having, lacking))
    with TemporaryDirectory() as home:
        save_lesson(Path(home, "topic"), learn_form_topic(keywords.split(", "), *pages))
        return read_topic(Path(home, "topic"))


def f1_of_draw(rows: list[Row], kind: str, keywords: str, counter_examples: int, seed: int) -> float:
    """Examples come from half of the sites, one page from each, and the other half is judged."""
    random, sites = Random(seed), sorted({row["site"] for row in rows})
    taught = set(random.sample(sites, len(sites) // 2))

    def draw(side: bool, most: int) -> list[Row]:
        by_site = {row["site"]: row for row in rows if row["site"] in taught and has_kind(row, kind) is side}
        return random.sample(list(by_site.values()), min(most, len(by_site)))

    topic = teach(keywords, draw(True, 10), draw(False, counter_examples))
    tested = [row for row in rows if row["site"] not in taught and has_kind(row, kind) is not None]
    scored = [(judge(row["page"], topic).score, bool(has_kind(row, kind))) for row in tested]
    return count(scored, topic.threshold).f1 or 0


def print_quality(corpus: list[Row], projects: list[Row], draws: int) -> None:
    print(f"{f'mean F1 of {draws} draws':22}{'50 counter-examples':>22}{'none':>22}")
    table = {}
    for kind, keywords in (SCORED | FURTHER).items():
        rows = corpus + projects if kind == "ticket" else corpus
        table[kind] = [fmean(f1_of_draw(rows, kind, keywords, most, seed) for seed in range(draws)) for most in (50, 0)]
    table["mean of the first five"] = [fmean(column) for column in zip(*(table[kind] for kind in SCORED), strict=True)]
    for kind, figures in table.items():
        print(f"{kind:22}" + "".join(f"{figure:22.3f}" for figure in figures))


def print_speed(corpus: list[Row]) -> None:
    having, lacking = ([row["path"] for row in corpus if has_kind(row, "login") is side] for side in (True, False))
    for size in (10, 100):
        with TemporaryDirectory() as home:
            command = [sys.executable, "-m", "formscout", "topic", "learn", "login"]
            command += [f"--examples={file}" for file in having[:size]]
            command += [f"--counter-examples={file}" for file in lacking[: 5 * size]]
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True, env=os.environ | {"FORMSCOUT_HOME": home})
            seconds = time.perf_counter() - start
            topic, start = read_topic(Path(home, "topics/login")), time.process_time()
        for row in corpus:
            judge(row["page"], topic)
        each = (time.process_time() - start) / len(corpus)
        print(f"topic learn, {size} + {len(lacking[: 5 * size])} pages: {seconds:.1f} s; a verdict {each * 1e3:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=5)
    options = parser.parse_args()
    corpus = read_set("pages", options.shared)
    print_quality(corpus, read_set("projects", options.shared), options.draws)
    print_speed(corpus)


if __name__ == "__main__":
    main()
