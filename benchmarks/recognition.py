"""The cost of parsing and judging a page beside a bare lxml parse, and what each part of the score adds."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import lxml.html

import formscout
from benchmarks.labelled import REAL, Row, read_set
from recognition.judge import judge
from recognition.learning.metrics import count
from recognition.matching.explaining import part_of
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from recognition.topics.topic import BIAS, Topic

ROW = '<div><label>From</label><input name="a{0}"><label>To</label><input name="b{0}"></div>'
PARTS = [("structure",), ("roles",), ("roles", "structure"), ("roles", "context"), ("roles", "context", "structure")]


def side_by_side(jobs: dict[str, Callable[[bytes], object]], pages: list[bytes], topic: Topic) -> dict[str, float]:
    """Mean CPU seconds a page. Each job starts with no phrase cached, and they take turns on every page."""
    spent = dict.fromkeys(jobs, 0.0)
    topic.vocabulary.cues.cache_clear()
    for page in pages:
        for name, job in jobs.items():
            start = time.process_time()
            job(page)
            spent[name] += time.process_time() - start
    return {name: seconds / len(pages) for name, seconds in spent.items()}


def print_speed(corpus: list[bytes], topic: Topic) -> None:
    jobs = {
        "parse_page": parse_page,
        "parse_page + judge": lambda page: judge(parse_page(page), topic),
        "formscout.recognise": formscout.recognise,
    }
    inputs = {"corpus": corpus}
    for size in (500, 5000):
        inputs[f"{size} controls"] = [f"<title>Buses</title>{''.join(map(ROW.format, range(size // 2)))}".encode()] * 5
    print(f"{'input':15}{'job':22}{'ms':>8}{'x bare':>8}")
    for label, pages in inputs.items():
        for name, job in jobs.items():
            spent = side_by_side({"bare": lxml.html.fromstring, name: job}, pages, topic)
            print(f"{label:15}{name:22}{spent[name] * 1000:8.2f}{spent[name] / spent['bare']:8.2f}")


def best_f1(rows: list[Row], topic: Topic) -> float:
    """At the threshold that suits these pages best, since leaving a part out shifts every score."""
    scored = [(judge(row["page"], topic).score, row["label"] == "ticket") for row in rows]
    return max(count(scored, cut).f1 or 0 for cut in {score for score, _ in scored})


def print_parts(sets: dict[str, list[Row]], topic: Topic) -> None:
    print(f"\n{'best F1 with':30}" + "".join(f"{name:>8}" for name in sets))
    for parts in PARTS:
        # Without roles there are no anchors either: every group of controls is judged.
        anchors = topic.anchors if "roles" in parts else []
        weights = {
            name: weight for name, weight in topic.weights.items() if name == BIAS or part_of(topic, name) in parts
        }
        reduced = replace(topic, anchors=anchors, weights=weights)
        print(f"{' + '.join(parts):30}" + "".join(f"{best_f1(rows, reduced):8.3f}" for rows in sets.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    sets = {name: read_set(name, parser.parse_args().shared) for name in (*REAL, "tuning")}
    topic = load_topic("ticketing")
    print_speed([row["path"].read_bytes() for row in sets["pages"]], topic)
    print_parts({"real": sets["pages"] + sets["projects"], "written": sets["tuning"]}, topic)


if __name__ == "__main__":
    main()
