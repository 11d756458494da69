"""A page's verdict as a row, and rows as a table."""

from collections.abc import Iterable

from formscout.output.described_form import DESCRIPTION_COLUMNS, description_columns
from formscout.output.printing import print_table
from recognition.verdict import Field, Verdict
from storage.export import Row

_VERDICT_COLUMNS = ("source", "match", "score", "fields", "mode", "language", "action", "method", "title", "error")
COLUMNS = (*_VERDICT_COLUMNS, *DESCRIPTION_COLUMNS, "purpose")
_BRIEF = ("match", "score", "purpose", "mode", "language", "source", "fields")


def verdict_row(source: str, title: str, verdict: Verdict) -> Row:
    row = {"source": source, "match": verdict.match, "score": verdict.score, "fields": verdict.fields}
    row |= {"language": verdict.language, "title": title, "evidence": _evidence(verdict)}
    if verdict.forms:
        form = verdict.forms[0]
        row |= {"purpose": form.purpose, "mode": form.mode, "action": form.action, "method": form.method}
    return dict.fromkeys(COLUMNS) | row | description_columns(verdict.forms[0].description if verdict.forms else None)


def error_row(source: str, error: str) -> Row:
    """Without `match` or `score`: a page that cannot be read may well have a form."""
    row: Row = {"source": source, "fields": {}, "error": error, "evidence": []}
    return {**dict.fromkeys(COLUMNS), **description_columns(None), **row}


def _evidence(verdict: Verdict) -> list[str]:
    if verdict.best is None:
        return ["The page has no group of controls that could be the topic's form."]
    side = "reaches" if verdict.match else "is below"
    return [*verdict.best.evidence, f"The score, {verdict.score:.3f}, {side} the threshold, {verdict.threshold:g}."]


def print_verdicts(rows: Iterable[Row], explain: bool) -> None:
    print_table(map(_in_brief, rows), _BRIEF, ("language",), "No page to list.", notes="evidence" if explain else "")


def _in_brief(row: Row) -> Row:
    fields = [f"{role}={_called(field)}" for role, field in row["fields"].items()]
    return {**row, "fields": fields, "match": "error" if row["error"] else row["match"]}


def _called(field: Field) -> str:
    name = field["label"] or field["name"] or field["id"] or "?"
    return name if len(name) <= 20 else f"{name[:19]}…"
