"""The places that forms offer, and how they are found. A change to the table needs a migration."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, ForeignKey, Integer, Table, Text, select

from recognition.forms.places import search_key
from storage.schema import metadata, results
from storage.text.storable import storable

places = Table(
    "places",
    metadata,
    Column("result_id", ForeignKey("results.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),  # in its form
    Column("role", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("code", Text),
    Column("search_text", Text, nullable=False),  # see recognition.forms.places.search_key
)


def place_rows(result_id: int, offered: Iterable[Sequence[Any]]) -> list[dict[str, Any]]:
    """Return the rows for a form's places, each of which is a role, a name and a code."""
    rows = [{"role": role, "name": name, "code": code, "search_text": search_key(name)} for role, name, code in offered]
    return [row | {"result_id": result_id, "position": position} for position, row in enumerate(rows)]


def is_called(name: str) -> ColumnElement[bool]:
    """Return the condition that a place has the name, or is a stop whose name begins with it."""
    return places.c.search_text.startswith(search_key(storable(name)), autoescape=True)


def lists_place(name: str) -> ColumnElement[bool]:
    """Return the condition that a result offers such a place."""
    return results.c.id.in_(select(places.c.result_id).where(is_called(name)))
