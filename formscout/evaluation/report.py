"""What each method makes of the labelled pages, as tables for people or as rows for programs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from formscout.evaluation.manifest import Example
from formscout.inputs.pages import read_page
from formscout.output.table import table_lines
from recognition.errors import UnreadablePage
from recognition.judge import judge
from recognition.learning.metrics import count, matches, mean, share
from recognition.topics.topic import Topic
from recognition.verdict import Method

Row = dict[str, Any]
METRICS = ("precision", "recall", "f1", "accuracy")
_MISTAKES = ("missed", "false_matches")
_COUNTS = ("found", *_MISTAKES, "refused")
COLUMNS = ("method", "threshold", "chosen", "group", *METRICS, "pages", *_COUNTS, "role_accuracy", "wrong")
_NO_GROUP = "(none)"
# Finer where the adjacency paper sweeps.
SWEEP = [hundredths / 100 for hundredths in (*range(10, 90, 10), *range(83, 91), 95)]


@dataclass(eq=False)
class Trial:
    """A labelled page and its verdicts."""

    example: Example
    scores: dict[Method, float] = field(default_factory=dict)  # of the methods that saw a form
    right_roles: set[str] = field(default_factory=set)  # as the first method names them
    detected: dict[str, str | None] = field(default_factory=dict)
    error: str | None = None


def try_example(example: Example, topic: Topic, methods: Sequence[Method]) -> Trial:
    try:
        page = read_page(example.path, lambda part: judge(part, topic).score)
    except UnreadablePage as error:
        return Trial(example, error=str(error))
    verdicts = {method: judge(page, topic, method) for method in methods}
    first, select = verdicts[methods[0]], page.root.xpath
    named = {role: select(one["xpath"])[0] for role, one in first.best.fields.items()} if first.best else {}
    return Trial(
        example,
        scores={method: verdict.score for method, verdict in verdicts.items() if verdict.best},
        right_roles={role for role, xpath in example.fields.items() if named.get(role) in select(xpath)},
        detected={"language": first.language, "mode": first.forms[0].mode if first.forms else None},
    )


def split(trials: Sequence[Trial], column: str, is_detected: bool) -> dict[str, list[Trial]]:
    """Return the trials by their value in a column of the manifest, or by what was detected."""
    groups = defaultdict(list)
    spellings: dict[str, str] = {}
    for trial in trials:
        value = (trial.detected if is_detected else trial.example.record).get(column)
        name = ("" if value is None else str(value).strip()) or _NO_GROUP
        groups[spellings.setdefault(name.casefold(), name)].append(trial)
    return dict(sorted(groups.items(), key=lambda group: (group[0] == _NO_GROUP, group[0])))


def figures(trials: Sequence[Trial], method: Method, threshold: float) -> Row:
    counts = count(((trial.scores.get(method), trial.example.positive) for trial in trials), threshold)
    metrics = {name: getattr(counts, name) for name in METRICS}
    return {"method": method.value, "threshold": threshold, **metrics, "pages": counts.pages, **asdict(counts)}


@dataclass(frozen=True)
class Evaluation:
    """An evaluation. Wrong pages and fields are tabled for the first method only."""

    trials: list[Trial]
    thresholds: dict[Method, float]  # the one in use, for each method
    groups: dict[str, list[Trial]]

    def rows(self) -> Iterator[Row]:
        for place, (method, chosen) in enumerate(self.thresholds.items()):
            for row in self._sweep(method):
                blank = dict.fromkeys(COLUMNS) | {"chosen": row["threshold"] == chosen}
                if blank["chosen"]:
                    row["wrong"] = [page["file"] for page in self._wrong_pages(method)]
                    row["role_accuracy"] = None if place else self._roles(method)[-1]["accuracy"]
                yield from ({**blank, **one} for one in (row, *self._by_group(method, row["threshold"])))

    def lines(self) -> Iterator[str]:
        """The verdict comes last, where a terminal leaves it in sight."""
        for method in self.thresholds:
            yield from _table(f"{method}, by threshold", self._sweep(method), "threshold", *METRICS, *_COUNTS)
        for method, chosen in self.thresholds.items() if self.groups else ():
            rows = self._by_group(method, chosen)
            yield from _table(f"{method} at {chosen:g}, by group", rows, "group", *METRICS, "pages", *_MISTAKES)
        if {one.example.positive for name in self.groups.keys() - {_NO_GROUP} for one in self.groups[name]} == {True}:
            yield from ("Every page in these groups has the form, so only their recall tells anything.", "")
        first, chosen = next(iter(self.thresholds.items()))
        wrong, roles = self._wrong_pages(first), self._roles(first)
        title = f"Pages that {first} got wrong at {chosen:g}: {len(wrong) or 'none'}"
        yield from _table(title, wrong, "mistake", "score", "file")
        if roles[-1]["labelled"]:
            yield from _table(f"Fields named by {first}", roles, "role", "accuracy", "right", "labelled", "wrong")
        summary = [figures(self.trials, method, chosen) for method, chosen in self.thresholds.items()]
        positives = sum(trial.example.positive for trial in self.trials)
        title = f"Pages: {len(self.trials):,}, of which {positives:,} labelled as having the form"
        yield from _table(title, summary, "method", "threshold", *METRICS, "found", *_MISTAKES)

    def _sweep(self, method: Method) -> list[Row]:
        return [figures(self.trials, method, threshold) for threshold in sorted({*SWEEP, self.thresholds[method]})]

    def _by_group(self, method: Method, threshold: float) -> list[Row]:
        """Return a row for each group, and last their mean, in which every group weighs the same."""
        rows = [{"group": name, **figures(trials, method, threshold)} for name, trials in self.groups.items()]
        means = {name: mean(row[name] for row in rows if row["group"] != _NO_GROUP) for name in METRICS}
        return rows and [*rows, {"group": "(mean)", "method": method.value, "threshold": threshold, **means}]

    def _matches(self, trial: Trial, method: Method) -> bool:
        return matches(trial.scores.get(method), self.thresholds[method])

    def _wrong_pages(self, method: Method) -> list[Row]:
        """Return the missed pages first; then by score, the highest first."""
        rows: list[Row] = []
        for trial in sorted(self.trials, key=lambda one: (not one.example.positive, -one.scores.get(method, 0))):
            if self._matches(trial, method) != trial.example.positive:
                mistake = "unreadable" if trial.error else "missed" if trial.example.positive else "false match"
                rows.append({"mistake": mistake, "score": trial.scores.get(method), "file": trial.example.name})
        return rows

    def _roles(self, method: Method) -> list[Row]:
        """Return a row for each labelled role, and last one for all. Every field of a missed page counts as wrong."""
        found = {trial for trial in self.trials if self._matches(trial, method)}
        fields = [(role, trial) for trial in self.trials if trial.example.positive for role in trial.example.fields]
        rows: list[Row] = []
        for name in (*dict.fromkeys(role for role, _ in fields), None):
            own = [(role, trial) for role, trial in fields if name in (role, None)]
            wrong = [one.example.name for role, one in own if one not in found or role not in one.right_roles]
            right = len(own) - len(wrong)
            counts = {"labelled": len(own), "right": right, "accuracy": share(right, len(own))}
            rows.append({"role": name or "all", **counts, "wrong": name and wrong})
        return rows


def _table(title: str, rows: Sequence[Row], *columns: str) -> list[str]:
    cells = [[_cell(column, row.get(column)) for column in columns] for row in rows]
    return [title, *(table_lines([columns, *cells]) if rows else ()), ""]


def _cell(column: str, value: object) -> object:
    if column == "threshold":
        return f"{value:.4f}".removesuffix("0").removesuffix("0")
    if column in (*METRICS, "score"):
        return "-" if value is None else f"{value:.3f}"
    return value
