"""A page's verdict as a row, and rows as a table that appears while the pages are read."""

from collections.abc import Iterable
from itertools import islice

from formscout.listing import table_lines
from formscout.terminal import printable
from recognition.verdict import Field, Verdict
from storage.export import Row

COLUMNS = ("source", "match", "score", "fields", "mode", "language", "action", "method", "title", "error")
_TABLE_HEADER = ("source", "match", "score", "mode", "language", "fields")
_ROWS_AT_ONCE = 100  # are lined up with each other


def verdict_row(source: str, title: str, verdict: Verdict) -> Row:
    row = {"source": source, "match": verdict.match, "score": verdict.score, "fields": verdict.fields}
    row |= {"language": verdict.language, "title": title, "evidence": _evidence(verdict)}
    if verdict.forms:
        form = verdict.forms[0]
        row |= {"mode": form.mode, "action": form.action, "method": form.method}
    return dict.fromkeys(COLUMNS) | row


def error_row(source: str, error: str) -> Row:
    """Without `match` or `score`: a page that cannot be read may well have a form."""
    return dict.fromkeys(COLUMNS) | {"source": source, "fields": {}, "error": error, "evidence": []}


def _evidence(verdict: Verdict) -> list[str]:
    if verdict.best is None:
        return ["The page has no group of controls that could be the topic's form."]
    side = "reaches" if verdict.match else "is below"
    return [*verdict.best.evidence, f"The score, {verdict.score:.3f}, {side} the threshold, {verdict.threshold:g}."]


def print_table(rows: Iterable[Row], explain: bool) -> None:
    remaining, first = iter(rows), True
    while batch := list(islice(remaining, _ROWS_AT_ONCE)):
        header, *lines = table_lines([_TABLE_HEADER, *map(_cells, batch)])
        text = [header] if first else []
        for row, line in zip(batch, lines, strict=True):
            text += [line, *(f"    {printable(reason)}" for reason in row["evidence"] if explain)]
        print("\n".join(text), flush=True)
        first = False


def _cells(row: Row) -> tuple[object, ...]:
    if row["error"]:
        return row["source"], "error", None, None, None, None
    fields = [f"{role}={_called(field)}" for role, field in row["fields"].items()]
    return row["source"], row["match"], row["score"], row["mode"], row["language"], fields


def _called(field: Field) -> str:
    name = field["label"] or field["name"] or field["id"] or "?"
    return name if len(name) <= 20 else f"{name[:19]}…"
