"""The queries that narrow many new items down to the few that are worth scoring."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, or_, select, true

from storage.database import Connection
from storage.reader.items import Row
from storage.reader.schema import items

_NEWEST_FIRST = (items.c.notice.desc(), items.c.posted.desc().nulls_first(), items.c.first_seen.desc(), items.c.id)


class News:
    """The items first seen since each topic's start; with no starts, all items."""

    def __init__(self, connection: Connection, starts: Mapping[str | None, datetime], topic: str | None) -> None:
        self._connection = connection
        self._wanted: list[ColumnElement[bool]] = [items.c.topic == topic] if topic else []
        if starts:
            # Topics run one after another, and the last one's start must not hide the others' night.
            own = [
                and_(items.c.first_seen >= at, items.c.topic == name if name else true()) for name, at in starts.items()
            ]
            self._wanted += [items.c.first_seen >= min(starts.values())]
            self._wanted += [or_(items.c.first_seen >= max(starts.values()), *own)]

    def newest(self, limit: int) -> list[Row]:
        """Notices before other items."""
        return self._rows(self._ids().order_by(*_NEWEST_FIRST).limit(limit))

    def path_counts(self) -> dict[str, int]:
        query = select(items.c.path, func.count()).where(*self._wanted).group_by(items.c.path)
        return dict(self._connection.execute(query).all())

    def under(self, paths: Sequence[str], limit: int) -> list[Row]:
        return self._rows(self._ids().where(items.c.path.in_(paths)).order_by(*_NEWEST_FIRST).limit(limit))

    def mentioning(self, phrases: Sequence[Sequence[str]], limit: int) -> list[Row]:
        """Those whose title has every word of one of `phrases`."""
        title = items.c.title
        contains = (
            title.contains if self._connection.dialect.name == "sqlite" else title.icontains
        )  # LIKE ignores case there
        found = or_(*(and_(*(contains(word, autoescape=True) for word in words)) for words in phrases))
        return self._rows(self._ids().where(found).order_by(*_NEWEST_FIRST).limit(limit))

    def _ids(self) -> Select[Any]:
        return select(items.c.id).where(*self._wanted).correlate(None)

    def _rows(self, ids: Select[Any]) -> list[Row]:
        return list(self._connection.execute(select(items).where(items.c.id.in_(ids))).mappings())
