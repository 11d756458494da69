"""Trials summed up, for a method at a threshold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from formscout.evaluation.manifest import Example, column_key
from formscout.evaluation.trials import Trial
from recognition.errors import InputError
from recognition.learning.metrics import count, matches, mean, share
from recognition.verdict import Method
from storage.export import Row

METRICS = ("precision", "recall", "f1", "accuracy")
COUNTS = ("pages", "found", "missed", "false_matches", "refused")
NO_GROUP, MEAN = "(none)", "(mean)"
# Finer where the adjacency paper sweeps.
_SWEEP = [hundredths / 100 for hundredths in (*range(10, 90, 10), *range(83, 91), 95)]


def thresholds_around(chosen: float) -> list[float]:
    return sorted({*_SWEEP, chosen})


def figures(trials: Sequence[Trial], method: Method, threshold: float) -> Row:
    counts = count(((trial.scores.get(method), trial.example.positive) for trial in trials), threshold)
    metrics = {name: getattr(counts, name) for name in METRICS}
    return {"method": method.value, "threshold": threshold, **metrics, "pages": counts.pages, **asdict(counts)}


def group_figures(groups: dict[str, list[Trial]], method: Method, threshold: float) -> list[Row]:
    """A row for each group, and last their mean, in which every group weighs the same."""
    rows: list[Row] = [{"group": name, **figures(trials, method, threshold)} for name, trials in groups.items()]
    named = [row for row in rows if row["group"] != NO_GROUP]
    means = {name: mean(row[name] for row in named) for name in METRICS}
    return [*rows, {"group": MEAN, "method": method.value, "threshold": threshold, **means, **dict.fromkeys(COUNTS)}]


def wrong_pages(trials: Sequence[Trial], method: Method, threshold: float) -> list[Trial]:
    """Missed pages first; then by score, the highest first."""
    wrong = [trial for trial in trials if matches(trial.scores.get(method), threshold) != trial.example.positive]
    return sorted(wrong, key=lambda trial: (not trial.example.positive, -trial.scores.get(method, 0)))


def role_figures(trials: Sequence[Trial], method: Method, threshold: float) -> list[Row]:
    """A row for each labelled role, and last one for all. Every field of a missed page counts as wrong."""
    marks: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
    for trial in trials:
        found = matches(trial.scores.get(method), threshold)
        for role in trial.example.fields if trial.example.positive else ():
            marks[role].append((trial.example.name, found and role in trial.right_roles))
    rows = [_role_row(role, pages) for role, pages in marks.items()]
    return [*rows, _role_row("all", [mark for pages in marks.values() for mark in pages])] if rows else []


def _role_row(role: str, marks: list[tuple[str, bool]]) -> Row:
    wrong = [name for name, right in marks if not right]
    right = len(marks) - len(wrong)
    return {"role": role, "labelled": len(marks), "right": right, "accuracy": share(right, len(marks)), "wrong": wrong}


def group_column(examples: Sequence[Example], asked: str) -> str | None:
    """The manifest's column of that name; None where it has none and the recogniser can tell instead."""
    key = column_key(asked)
    names = ("language", "lang") if key in ("language", "lang") else (key,)
    columns = dict.fromkeys(column for example in examples for column in example.record)
    column = next((name for name in names if name in columns), None)
    if column is None and names[0] not in ("language", "mode"):
        raise InputError(f"cannot group by {asked}: the manifest's columns are {', '.join(columns)}")
    return column


def split(trials: Sequence[Trial], column: str | None, asked: str) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    spellings: dict[str, str] = {}
    detected = "mode" if column_key(asked) == "mode" else "language"
    for trial in trials:
        value = trial.example.record.get(column) if column else trial.detected.get(detected)
        name = ("" if value is None else str(value).strip()) or NO_GROUP
        groups[spellings.setdefault(name.casefold(), name)].append(trial)
    return dict(sorted(groups.items(), key=lambda group: (group[0] == NO_GROUP, group[0])))
