"""Storing what the user gave. Lists add to the seeds; a sheet that is given again takes the place of its old rows."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from crawler.seeds.files import SeedList
from crawler.seeds.sheets import name_columns
from crawler.urls import site_of
from storage import seeds
from storage.database import Connection
from storage.export import LinkedCell
from storage.sites import rows as stored
from storage.sites.rows import Sheet, UserRow


def remember(connection: Connection, topic: str, given: Sequence[SeedList], tell: Callable[[str], None]) -> None:
    listed_before: set[str] = set()
    paths = {_stored_path(source.path) for source in given if source.path}
    for path in paths:
        seeds.add_seed_file(connection, path)
    for source in given:
        if source.rows:
            listed_before |= _save(connection, topic, _as_sheet(source), paths, tell)
    named = [seed for source in given for seed in source.seeds]
    seeds.add_seeds(connection, topic, seeds.Origin.USER, map(asdict, named))
    if dropped := _forget_unlisted(connection, topic, listed_before - {seed.url for seed in named}):
        tell(f"Addresses that are no longer in the sheet are no longer seeds: {dropped}.")


def forget_sheet(connection: Connection, topic: str, path: Path) -> int | None:
    """Forget a sheet, by its path or name, and the seeds that no other lists. Return their number, or None."""
    sheets = stored.list_sheets(connection, topic)
    named = [sheet for sheet in sheets if sheet.path == _stored_path(path)]
    named = named or [sheet for sheet in sheets if sheet.name == str(path)]
    if not named:
        return None
    listed = set()
    for sheet in named:
        listed |= _addresses(stored.rows_of_sheet(connection, sheet.id))
        stored.remove_sheet(connection, sheet.id)
    return _forget_unlisted(connection, topic, listed)


def _as_sheet(source: SeedList) -> Sheet:
    assert source.path
    names = name_columns(source.rows)
    rows = []
    for row in source.rows:
        urls = list(dict.fromkeys(seed.url for seed in row.seeds))
        name = row.cells.get(names[row.worksheet]) or None
        rows.append(UserRow(urls, row.cells, name, row.worksheet or None, row.line, links=row.links or None))
    path = _stored_path(source.path)
    return Sheet(Path(path).name, path, rows)


def _stored_path(path: Path) -> str:
    return os.path.abspath(path).encode(errors="replace").decode()  # noqa: PTH100 - a link keeps its own name


def _save(connection: Connection, topic: str, sheet: Sheet, paths: set[str], tell: Callable[[str], None]) -> set[str]:
    """Return the addresses of the rows that it replaces. `paths` are the files given with it, which it never does."""
    earlier = [old for old in stored.list_sheets(connection, topic) if old.path == sheet.path or old.path not in paths]
    for old in sorted(earlier, key=lambda old: old.path != sheet.path):
        if old.path == sheet.path and old.checksum == sheet.checksum:
            return set()
        old_rows = list(stored.rows_of_sheet(connection, old.id))
        if _is_new_version(sheet, old, old_rows):
            if old.path != sheet.path:
                tell(f"{sheet.name} takes the place of {old.path or old.name}, whose rows it has.")
            stored.save_sheet(connection, topic, sheet, in_place_of=old.id)
            return _addresses(old_rows)
    stored.save_sheet(connection, topic, sheet, in_place_of=None)
    return set()


def _is_new_version(sheet: Sheet, old: Any, old_rows: list[UserRow]) -> bool:
    """The same file is, unless it now lists quite other sites. Another file is if it is a copy that was edited."""
    if old.path == sheet.path:
        return not _marks(old_rows).isdisjoint(_marks(sheet.rows)) or not old_rows
    old_headings = {heading for headings in old.headings.values() for heading in headings}
    headings = [heading for heading in old_headings if heading in sheet.headings]
    if 2 * len(headings) <= len(old_headings):
        return False
    unchanged = (_contents(old_rows, headings) & _contents(sheet.rows, headings)).total()
    if 2 * unchanged <= len(old_rows):
        return False
    # A part that was cut out of a sheet which still exists is no new version of it.
    return not Path(old.path).is_file() or _identities(old_rows) <= _identities(sheet.rows)


def _marks(rows: list[UserRow]) -> set[str]:
    return _addresses(rows) | {row.name for row in rows if row.name}


def _identities(rows: list[UserRow]) -> set[str]:
    return {row.name or " ".join(row.seeds) for row in rows}


def _contents(rows: list[UserRow], headings: list[str]) -> Counter[tuple[str, ...]]:
    """Numbers are left out, since rows are numbered anew when one is put in."""
    cells = ([_as_in_csv(row, heading) for heading in headings] for row in rows)
    return Counter(tuple(cell for cell in row if not cell.isdigit()) for row in cells)


def _as_in_csv(row: UserRow, heading: str) -> str:
    text = row.cells.get(heading, "")
    return str(LinkedCell(text, row.links[heading])) if row.links and heading in row.links else text


def _addresses(rows: Iterable[UserRow]) -> set[str]:
    return {url for row in rows for url in row.seeds}


def _forget_unlisted(connection: Connection, topic: str, urls: set[str]) -> int:
    unlisted = urls and urls - stored.seeds_in_sheets(connection, topic)
    for url in unlisted:
        seeds.remove_seed(connection, topic, url, site_of(url))
    return len(unlisted)
