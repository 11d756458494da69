"""An evaluation as tables for people, or as rows for programs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from formscout.evaluation.figures import (
    COUNTS,
    METRICS,
    NO_GROUP,
    figures,
    group_figures,
    role_figures,
    thresholds_around,
    wrong_pages,
)
from formscout.evaluation.trials import Trial
from formscout.output.table import table_lines
from recognition.verdict import Method
from storage.export import Row

COLUMNS = ("method", "threshold", "chosen", "group", *METRICS, *COUNTS, "role_accuracy", "wrong")
_MISTAKES = ("missed", "false_matches")


@dataclass(frozen=True)
class Report:
    trials: list[Trial]
    thresholds: dict[Method, float]  # the one in use, for each method
    groups: dict[str, list[Trial]]

    def rows(self) -> Iterator[Row]:
        for method, chosen in self.thresholds.items():
            for threshold in thresholds_around(chosen):
                blank = dict.fromkeys(COLUMNS) | {"chosen": threshold == chosen}
                details = self._details(method) if threshold == chosen else {}
                yield {**blank, **figures(self.trials, method, threshold), **details}
                if self.groups:
                    yield from ({**blank, **row} for row in group_figures(self.groups, method, threshold))

    def lines(self) -> Iterator[str]:
        """The verdict comes last, where a terminal leaves it in sight."""
        for method, chosen in self.thresholds.items():
            sweep = [figures(self.trials, method, threshold) for threshold in thresholds_around(chosen)]
            yield from _table(f"{method}, by threshold", sweep, ("threshold", *METRICS, *COUNTS[1:]))
        for method, chosen in self.thresholds.items() if self.groups else ():
            rows = group_figures(self.groups, method, chosen)
            yield from _table(f"{method} at {chosen:g}, by group", rows, ("group", *METRICS, "pages", *_MISTAKES))
        if self.groups and all(
            t.example.positive for name, group in self.groups.items() if name != NO_GROUP for t in group
        ):
            yield from ("Every page in these groups has the form, so only their recall tells anything.", "")
        yield from self._mistakes(self._first)
        summary = [figures(self.trials, method, chosen) for method, chosen in self.thresholds.items()]
        positives = sum(trial.example.positive for trial in self.trials)
        title = f"Pages: {len(self.trials):,}, of which {positives:,} labelled as having the form"
        yield from _table(title, summary, ("method", "threshold", *METRICS, "found", *_MISTAKES))

    @property
    def _first(self) -> Method:
        return next(iter(self.thresholds))

    def _details(self, method: Method) -> Row:
        chosen = self.thresholds[method]
        roles = role_figures(self.trials, method, chosen) if method is self._first else []
        wrong = [trial.example.name for trial in wrong_pages(self.trials, method, chosen)]
        return {"wrong": wrong, "role_accuracy": roles[-1]["accuracy"] if roles else None}

    def _mistakes(self, method: Method) -> Iterator[str]:
        chosen = self.thresholds[method]
        wrong = [_wrong_row(trial, method) for trial in wrong_pages(self.trials, method, chosen)]
        title = f"Pages that {method} got wrong at {chosen:g}: {len(wrong) or 'none'}"
        yield from _table(title, wrong, ("mistake", "score", "file"))
        if roles := role_figures(self.trials, method, chosen):
            rows = [*roles[:-1], {**roles[-1], "wrong": None}]
            yield from _table(f"Fields named by {method}", rows, ("role", "accuracy", "right", "labelled", "wrong"))


def _wrong_row(trial: Trial, method: Method) -> Row:
    mistake = "unreadable" if trial.error else "missed" if trial.example.positive else "false match"
    return {"mistake": mistake, "score": trial.scores.get(method), "file": trial.example.name}


def _table(title: str, rows: Sequence[Row], columns: Sequence[str]) -> Iterable[str]:
    cells = [[_cell(column, row[column]) for column in columns] for row in rows]
    return [title, *(table_lines([columns, *cells]) if rows else ()), ""]


def _cell(column: str, value: object) -> object:
    if column == "threshold":
        return f"{value:.4f}".removesuffix("0").removesuffix("0")
    if column in (*METRICS, "score"):
        return "-" if value is None else f"{value:.3f}"
    return value
