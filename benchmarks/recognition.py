"""The cost of parsing and judging a page beside a bare lxml parse, and what each part of the score adds."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import lxml.html

import formscout
from recognition.judge import judge
from recognition.page import Page, parse_page
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic

ROW = '<div><label>From</label><input name="a{0}"><label>To</label><input name="b{0}"></div>'
PARTS = [("structure",), ("roles",), ("roles", "structure"), ("roles", "context"), ("roles", "context", "structure")]
TUNING = Path(__file__).parents[1] / "tests/pages/tuning"


def labelled(folder: Path) -> list[tuple[bytes, bool]]:
    rows = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    return [((folder / row["file"]).read_bytes(), row["label"] == "ticket") for row in rows]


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
    for count in (500, 5000):
        inputs[f"{count} controls"] = [
            f"<title>Buses</title>{''.join(map(ROW.format, range(count // 2)))}".encode()
        ] * 5
    print(f"{'input':15}{'job':22}{'ms':>8}{'x bare':>8}")
    for label, pages in inputs.items():
        for name, job in jobs.items():
            spent = side_by_side({"bare": lxml.html.fromstring, name: job}, pages, topic)
            print(f"{label:15}{name:22}{spent[name] * 1000:8.2f}{spent[name] / spent['bare']:8.2f}")


def best_f1(pages: list[tuple[Page, bool]], topic: Topic) -> float:
    """At the threshold that suits these pages best, since leaving a part out shifts every score."""
    scores = [(judge(page, topic).score, wanted) for page, wanted in pages]
    wanted_count = sum(wanted for _, wanted in scores)
    found = ([wanted for score, wanted in scores if score >= cut] for cut in {score for score, _ in scores})
    return max(2 * sum(accepted) / (len(accepted) + wanted_count) for accepted in found)


def print_parts(sets: dict[str, list[tuple[bytes, bool]]], topic: Topic) -> None:
    parsed = {name: [(parse_page(data), wanted) for data, wanted in pages] for name, pages in sets.items()}
    print(f"\n{'best F1 with':30}" + "".join(f"{name:>8}" for name in parsed))
    for parts in PARTS:
        # Without roles there are no anchors either: every group of controls is judged.
        anchors = topic.anchors if "roles" in parts else []
        reduced = replace(topic, anchors=anchors, rules=[rule for rule in topic.rules if rule.part in parts])
        print(f"{' + '.join(parts):30}" + "".join(f"{best_f1(pages, reduced):8.3f}" for pages in parsed.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    unpack = [sys.executable, str(parser.parse_args().shared / "testweb/corpus.py"), "pages"]
    corpus = labelled(Path(subprocess.check_output(unpack, text=True).strip()))
    topic = load_topic("ticketing")
    print_speed([data for data, _ in corpus], topic)
    print_parts({"corpus": corpus, "written": labelled(TUNING)}, topic)


if __name__ == "__main__":
    main()
