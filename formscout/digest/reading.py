"""A reader's digest and interests, for the commands and the web pages."""

from collections.abc import Sequence
from datetime import datetime

from formscout.digest.ranking import Entry, rank
from recognition.errors import InputError
from recognition.interests import Interests
from recognition.interests.tree import Node, as_path, folded
from storage.database import Database
from storage.queries.changes import last_starts
from storage.reader.items import get_item, read_path
from storage.reader.news import News
from storage.reader.visits import Visit, add_visits, delete_visits, profile_names, visits_of
from storage.schema import now

__all__ = ["DEFAULT_PROFILE", "Entry", "Node", "digest", "erase", "forget", "interest_tree", "open_item", "profiles"]

DEFAULT_PROFILE = "default"
MAX_DIGEST = 1000
_LONGEST_PROFILE = 100


def digest(
    database: Database,
    profile: str = DEFAULT_PROFILE,
    limit: int = 10,
    since: datetime | None = None,
    topic: str | None = None,
    or_earlier: bool = False,
) -> list[Entry]:
    """The best items that are new since the last night; if none is, `or_earlier` gives a newcomer older ones."""
    if not 1 <= limit <= MAX_DIGEST:
        raise InputError(f"a digest has from 1 to {MAX_DIGEST} items, not {limit}")
    visits = history(database, profile)
    starts: dict[str | None, datetime] = {None: since} if since else dict(last_starts(database, topic).items())
    with database.read() as connection:
        entries = rank(News(connection, starts, topic), interests_from(visits), visits, limit)
        if or_earlier and not (entries or visits or since):
            return rank(News(connection, {}, topic), Interests(), visits, limit, is_new=False)
    return entries


def open_item(database: Database, profile: str, item_id: int) -> str | None:
    """Record that the reader opened an item, and give its http(s) URL; None if there is no such item."""
    with database.write() as connection:
        if not (item := get_item(connection, item_id)):
            return None
        add_visits(
            connection, profile_name(profile), [Visit(read_path(item["path"]), item["title"], item["url"], now())]
        )
    return str(item["url"])


def interest_tree(database: Database, profile: str) -> Node:
    """The root of the reader's tree; each node has `topic`, `path`, `frequency`, `last_visit`, `titles`, `children`."""
    return interests_from(history(database, profile)).tree


def forget(database: Database, profile: str, path: Sequence[str]) -> int:
    """Delete the visits under the branch with this `path`, and count them."""
    if not (branch := [folded(topic) for topic in as_path(path)]):
        raise InputError("name the branch to forget")
    return delete_visits(database, profile_name(profile), lambda own: list(map(folded, own[: len(branch)])) == branch)


def erase(database: Database, profile: str) -> int:
    """Delete all of the reader's visits, and count them."""
    return delete_visits(database, profile_name(profile), lambda _: True)


def profiles(database: Database) -> list[str]:
    """The names of the readers who have a history."""
    with database.read() as connection:
        return profile_names(connection)


def history(database: Database, profile: str) -> list[Visit]:
    """The reader's visits, oldest first."""
    with database.read() as connection:
        return visits_of(connection, profile_name(profile))


def interests_from(visits: Sequence[Visit]) -> Interests:
    """What these visits teach."""
    interests = Interests()
    for visit in visits:
        interests.visit(visit.path, visit.title, visit.at)
    return interests


def profile_name(typed: str) -> str:
    """A profile's name as it is stored: letter case and outer spaces do not count."""
    name = folded(typed).strip()
    if not 0 < len(name) <= _LONGEST_PROFILE or not name.isprintable():
        raise InputError(f"a profile's name has from 1 to {_LONGEST_PROFILE} printable characters")
    return name
