"""The places that forms offer."""

from collections.abc import Generator

from sqlalchemy import select

from storage.database import Database
from storage.place_tables import is_called, places
from storage.queries.paging import Row, stream_rows
from storage.queries.selection import Selection
from storage.schema import results

COLUMNS = ("result_id", "name", "code", "role")


def stream_places(
    database: Database, selection: Selection, name: str = "", result_id: int | None = None
) -> Generator[Row, None, None]:
    """Yield the places of the selected results, form by form. `name` and `result_id` narrow them."""
    query = select(*places.c[COLUMNS]).join(results).where(*selection.conditions())
    if name:
        query = query.where(is_called(name))
    if result_id is not None:
        query = query.where(places.c.result_id == result_id)
    return stream_rows(database, query.order_by(places.c.result_id, places.c.position))
