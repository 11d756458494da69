"""What each reader has opened, turned down and muted."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from sqlalchemy import bindparam, delete, insert, select

from recognition.errors import InputError
from recognition.text.words import fold
from storage.database import Connection, Database, execute_each, upsert
from storage.reader.posts import Row, read_path
from storage.reader_tables import muted_sites, visits
from storage.schema import now

DEFAULT_PROFILE = "default"
_LONGEST_PROFILE = 100
_ONE_VISIT = timedelta(minutes=10)  # a double click, or a second try at a slow site


class ItemVisit(NamedTuple):
    """One time that a reader opened an item, or asked for less like it."""

    path: tuple[str, ...]
    title: str
    url: str | None
    at: datetime
    disliked: bool = False

    @classmethod
    def to(cls, item: Row, disliked: bool = False) -> Self:
        return cls(read_path(item["path"]), item["title"], item["url"], now(), disliked)


class History:
    """The stored visits, dislikes and muted sites of one profile."""

    def __init__(self, database: Database, profile: str = DEFAULT_PROFILE) -> None:
        self.database, self.profile = database, profile_name(profile)
        self._insert = insert(visits).values(profile=self.profile)

    def visits(self) -> list[ItemVisit]:
        """Return the visits and dislikes, oldest first."""
        with self.database.read() as connection:
            return self._visits(connection)

    def muted(self) -> dict[str, datetime]:
        """Return when each site was muted, in the order of their names."""
        query = select(muted_sites.c.site, muted_sites.c.at).filter_by(profile=self.profile)
        return dict(sorted((row["site"], row["at"]) for row in self.database.rows(query)))

    def add(self, new: Iterable[ItemVisit]) -> int:
        """Store those of the visits that are not stored yet, and count them."""
        with self.database.write() as connection:
            missing = Counter(new) - Counter(self._visits(connection))
            execute_each(connection, self._insert, map(ItemVisit._asdict, missing.elements()))
        return missing.total()

    def mark(self, item: Row, disliked: bool = False) -> None:
        """Record a click on the item, or on its "less like this", unless it only repeats the last."""
        same = select(visits.c.id).filter_by(
            profile=self.profile, url=item["url"], title=item["title"], disliked=disliked
        )
        since = max(now() - _ONE_VISIT, item["first_seen"])
        with self.database.write() as connection:
            if connection.scalar(same.where(visits.c.at >= since).limit(1)) is None:
                connection.execute(self._insert, ItemVisit.to(item, disliked)._asdict())

    def forget_dislike(self, url: str | None, title: str) -> None:
        with self.database.write() as connection:
            connection.execute(delete(visits).filter_by(profile=self.profile, url=url, title=title, disliked=True))

    def mute(self, sites: Iterable[str]) -> None:
        rows = ({"profile": self.profile, "site": site, "at": now()} for site in sites)
        with self.database.write() as connection:
            execute_each(connection, upsert(connection, muted_sites).on_conflict_do_nothing(), rows)

    def unmute(self, sites: Iterable[str]) -> None:
        own = delete(muted_sites).filter_by(profile=self.profile)
        with self.database.write() as connection:
            connection.execute(own.where(muted_sites.c.site.in_(list(sites))))

    def forget(self, path: Sequence[str]) -> int:
        """Delete the visits under the branch with this `path`, and count them."""
        if not (branch := list(filter(None, map(fold, path)))):
            raise InputError("name the branch to forget")
        return self._delete_under(branch)

    def erase(self) -> int:
        """Delete all that is known of the reader, and count the visits."""
        self.unmute(self.muted())
        return self._delete_under([])

    def _visits(self, connection: Connection) -> list[ItemVisit]:
        query = select(*visits.c[ItemVisit._fields]).filter_by(profile=self.profile).order_by(visits.c.at, visits.c.id)
        return [ItemVisit(tuple(path), *others) for path, *others in connection.execute(query)]

    def _delete_under(self, branch: list[str]) -> int:
        """Delete the visits whose folded path begins so, leaving no trace of them in SQLite's files."""
        on_sqlite = self.database.engine.dialect.name == "sqlite"
        with self.database.write() as connection:
            if on_sqlite:
                connection.exec_driver_sql("PRAGMA secure_delete = ON")
            rows = connection.execute(select(visits.c.id, visits.c.path).filter_by(profile=self.profile))
            unwanted = [{"visit": number} for number, path in rows if list(map(fold, path[: len(branch)])) == branch]
            execute_each(connection, delete(visits).where(visits.c.id == bindparam("visit")), unwanted)
        if on_sqlite and unwanted:
            with self.database.read() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return len(unwanted)


def profile_name(typed: str) -> str:
    """Return a profile's name as it is stored: letter case and outer spaces do not count."""
    name = unicodedata.normalize("NFKC", typed).casefold().strip()
    if not 0 < len(name) <= _LONGEST_PROFILE or not name.isprintable():
        raise InputError(f"a profile's name has from 1 to {_LONGEST_PROFILE} printable characters")
    return name


def profile_names(database: Database) -> list[str]:
    """Return the names of the readers who have a history."""
    return sorted(database.values(select(visits.c.profile).union(select(muted_sites.c.profile))))
