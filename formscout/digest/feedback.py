"""What a reader does to teach their digest: open, turn down, mute, forget."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from formscout.digest.reader import Reader, profile_name
from recognition.errors import InputError
from recognition.interests.tree import as_path
from recognition.text.words import fold
from storage.database import Connection, Database
from storage.reader.items import Row, get_item, read_path
from storage.reader.mutes import add_mutes, mutes_of, remove_mutes
from storage.reader.visits import Visit, add_visits, delete_dislike, delete_visits, has_visit, profile_names
from storage.schema import now

_ONE_VISIT = timedelta(minutes=10)  # a double click, or a second try at a slow site


def visit_to(item: Row, disliked: bool = False) -> Visit:
    return Visit(read_path(item["path"]), item["title"], item["url"], now(), disliked)


def open_item(database: Database, profile: str, item_id: int) -> str | None:
    """Record that the reader opened an item, and return its URL; None if there is no such item."""
    with database.write() as connection:
        item = get_item(connection, item_id)
        if item is None:
            return None
        _add_once(connection, profile, item, disliked=False)
    return str(item["url"])


def find_item(database: Database, item_id: int) -> Row | None:
    with database.read() as connection:
        return get_item(connection, item_id)


def set_disliked(database: Database, profile: str, item: Row, disliked: bool = True) -> None:
    """Ask for less like this item, or take that back."""
    if not disliked:
        forget_dislike(database, profile, item["url"], item["title"])
        return
    with database.write() as connection:
        _add_once(connection, profile, item, disliked=True)


def mute(database: Database, profile: str, sites: Iterable[str]) -> None:
    with database.write() as connection:
        add_mutes(connection, profile_name(profile), sites)


def unmute(database: Database, profile: str, sites: Iterable[str]) -> None:
    with database.write() as connection:
        remove_mutes(connection, profile_name(profile), sites)


def forget(database: Database, profile: str, path: Sequence[str]) -> int:
    """Delete the visits under the branch with this `path`, and count them."""
    branch = [fold(topic) for topic in as_path(path)]
    if not branch:
        raise InputError("name the branch to forget")
    return delete_visits(database, profile_name(profile), lambda own: list(map(fold, own[: len(branch)])) == branch)


def forget_dislike(database: Database, profile: str, url: str | None, title: str) -> None:
    with database.write() as connection:
        delete_dislike(connection, profile_name(profile), url, title)


def erase(database: Database, profile: str) -> int:
    """Delete all that is known of the reader, and count the visits."""
    name = profile_name(profile)
    with database.write() as connection:
        remove_mutes(connection, name, mutes_of(connection, name))
    return delete_visits(database, name, lambda _: True)


def load_reader(database: Database, profile: str) -> Reader:
    with database.read() as connection:
        return Reader.load(connection, profile)


def profiles(database: Database) -> list[str]:
    """Return the names of the readers who have a history."""
    with database.read() as connection:
        return profile_names(connection)


def _add_once(connection: Connection, profile: str, item: Row, disliked: bool) -> None:
    name, visit = profile_name(profile), visit_to(item, disliked)
    if not has_visit(connection, name, visit, since=max(visit.at - _ONE_VISIT, item["first_seen"])):
        add_visits(connection, name, [visit])
