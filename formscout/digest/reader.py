"""A reader: what they have opened, turned down and muted."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

from recognition.errors import InputError
from recognition.interests import Interests
from recognition.interests.dislikes import Dislikes
from storage.database import Connection
from storage.reader.items import Row
from storage.reader.mutes import mutes_of
from storage.reader.visits import Visit, visits_of

DEFAULT_PROFILE = "default"
_LONGEST_PROFILE = 100


@dataclass
class Reader:
    visits: Sequence[Visit]  # oldest first, with the dislikes among them
    muted: dict[str, datetime]  # when each site was muted

    @classmethod
    def load(cls, connection: Connection, profile: str) -> Self:
        name = profile_name(profile)
        return cls(visits_of(connection, name), mutes_of(connection, name))

    def as_of(self, moment: datetime) -> "Reader":
        """Return the reader as they were at that moment."""
        visits = [visit for visit in self.visits if visit.at <= moment]
        return Reader(visits, {site: at for site, at in self.muted.items() if at <= moment})

    @cached_property
    def interests(self) -> Interests:
        interests = Interests()
        for visit in self.visits:
            if not visit.disliked:
                interests.visit(visit.path, visit.title, visit.at)
        return interests

    @cached_property
    def dislikes(self) -> Dislikes:
        disliked = [(visit.path, visit.title) for visit in self.visits if visit.disliked]
        return Dislikes(disliked, (visit.path for visit in self.visits if not visit.disliked))

    def opened_at(self, item: Row) -> datetime | None:
        return self._marked_at(item, disliked=False)

    def has_disliked(self, item: Row) -> bool:
        return self._marked_at(item, disliked=True) is not None

    def _marked_at(self, item: Row, disliked: bool) -> datetime | None:
        at = self._last_marks.get((item["url"], item["title"], disliked))
        # A banner that comes back has the words and the address that it had last time.
        if at and not item["url_key"] and at < item["first_seen"]:
            return None
        return at

    @cached_property
    def _last_marks(self) -> dict[tuple[str | None, str, bool], datetime]:
        return {(visit.url, visit.title, visit.disliked): visit.at for visit in self.visits}


def profile_name(typed: str) -> str:
    """Return a profile's name as it is stored: letter case and outer spaces do not count."""
    name = unicodedata.normalize("NFKC", typed).casefold().strip()
    if not 0 < len(name) <= _LONGEST_PROFILE or not name.isprintable():
        raise InputError("a profile's name has from 1 to {most} printable characters", most=_LONGEST_PROFILE)
    return name
