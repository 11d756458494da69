"""Fit the built-in topics to the labelled pages, and measure them by cross-validation over sites. `make topics`."""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from zlib import crc32

from benchmarks.labelled import Row, read_set
from recognition.learning.example_pages import EXAMPLES, ExamplePage, write_examples
from recognition.learning.fitting import FOLDS, Label, fit, held_out_log_odds
from recognition.learning.measuring import sketch_page
from recognition.learning.metrics import count
from recognition.learning.topic_writing import write_weights
from recognition.matching.page_features import MeasuredPage
from recognition.matching.scorer import log_odds_of
from recognition.topics.folder import SETTINGS, load_topic, read_rules, read_toml
from recognition.topics.matrices import example_trees, write_matrices
from recognition.topics.topic import BIAS, Topic

# How much a page of each set counts. Written pages are tidier than real ones, and those held out are only measured.
TRUST = {"pages": 2.0, "projects": 2.0, "tuning": 1.0, "short": 0.7, "kinds": 0.5}
TRUST |= dict.fromkeys(("held_out", "short_held_out", "kinds_held_out"), 0.0)
FORM_SETS = list(TRUST)
TRUST["timetables"] = 6.0  # a crawl meets operators' pages, which these are like and the real ones are not
# Model-labelled: the pages that have a room search, though their manifest files them under something else.
WITH_A_ROOM_SEARCH = {
    *("62b61b62280d", "b13118ada7b4", "c478f45719f1", "b56236721a7c"),
    *("haixi-tabs", "template-travel-tabs", "tutu-portal", "zh-ota-tabs", "one-form-many-tabs"),
}
HAS_FORM: dict[str, Callable[[Row], bool]] = {
    "ticketing": lambda row: row["label"] == "ticket",
    "hotels": lambda row: row.get("category") == "hotel" or Path(str(row["file"])).stem in WITH_A_ROOM_SEARCH,
    "timetables": lambda row: row["label"] == "yes",
}
ABOUT_TRAVEL = ("transport_info", "travel_info", "route")
FORMS_KEPT = 3  # of a page without the form


def as_written(name: str) -> Topic:
    """The topic with the weights in its topic.toml alone, towards which the fit is regularised."""
    topic = load_topic(name)
    return replace(topic, weights=read_rules(read_toml(topic.folder / SETTINGS))[1])


def rows_for(topic: Topic, shared: Path) -> list[Row]:
    """No real page is labelled as a timetable, but those that are not about travel have none."""
    if not topic.matches_pages:
        return [row for name in FORM_SETS for row in read_set(name, shared)]
    real = [row for row in read_set("pages", shared) if row["label"] == "other"]
    return read_set(topic.name, shared) + [row for row in real if row.get("category") not in ABOUT_TRAVEL]


def example_of(row: Row, topic: Topic) -> ExamplePage:
    if topic.matches_pages:
        forms = [{name: round(value, 3) for name, value in MeasuredPage(row["page"], topic).features.items()}]
    else:
        forms = sketch_page("", row["page"], topic).example(None).forms
    name = f"{row['set']}/{row['file']}"
    return ExamplePage(name, forms[:1], 0) if HAS_FORM[topic.name](row) else ExamplePage(name, forms[:FORMS_KEPT], None)


def trust_in(example: ExamplePage) -> float:
    return TRUST[example.name.partition("/")[0]]


def freedom(topic: Topic, feature: str) -> float:
    """Single words get no weight: on these few pages they add nothing, and collecting them slows a verdict."""
    if feature in topic.rules:
        return 0.2 + 0.1 * abs(topic.weights[feature])
    if topic.matches_pages and feature != BIAS:  # the written pages differ from the real ones in all else too
        return 0.0
    if "=" in feature or feature.startswith(("count:", "method:")):
        return 0.0
    return 0.3 if feature == BIAS else 0.15


def fitted_changes(topic: Topic, examples: list[ExamplePage]) -> dict[str, float]:
    labels = [Label(form, one.has_form, trust_in(one)) for one in examples for form in one.forms]
    return fit(topic, [label for label in labels if label.trust], partial(freedom, topic))


def print_cross_validation(topic: Topic, rows: list[Row], examples: list[ExamplePage]) -> None:
    folds = [crc32(row["site"].encode()) % FOLDS for row in rows]
    scores = held_out_log_odds(examples, lambda some: topic.changed_by(fitted_changes(topic, some)), folds)
    print(f"\n{topic.name:16}{'found':>8}{'missed':>8}{'false':>8}{'refused':>8}{'F1':>8}")
    by_set = defaultdict(list)
    for row, example, score in zip(rows, examples, scores, strict=True):
        by_set[row["set"]].append((score, example.has_form))
    for name, scored in by_set.items():
        counts = count(scored, log_odds_of(topic.threshold))
        print(f"{name:16}" + "".join(f"{number:8}" for number in vars(counts).values()) + f"{counts.f1 or 0:8.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help="default: all")
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="write the matrices, weights and examples to templates/")
    options = parser.parse_args()
    for name in options.topics or HAS_FORM:
        folder = load_topic(name).folder
        if options.write and (trees := example_trees(folder)):
            write_matrices(folder, trees)
        topic = as_written(name)
        rows = rows_for(topic, options.shared)
        examples = [example_of(row, topic) for row in rows]
        with_rules = [example.with_rules(topic) for example in examples]
        print_cross_validation(topic, rows, with_rules)
        if options.write:
            write_weights(folder, fitted_changes(topic, with_rules), {})
            write_examples(folder / EXAMPLES, [one for one in examples if one.forms and trust_in(one)])


if __name__ == "__main__":
    main()
