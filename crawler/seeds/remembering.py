"""Storing what the user gave. Lists add to the seeds; a sheet that is given again takes the place of its old rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

from crawler.seeds.seed_lists import SeedList, stored_path
from recognition.errors import InputError
from recognition.hosts import site_of
from storage import seeds
from storage.database import Connection
from storage.sites import rows as stored
from storage.sites.rows import Sheet, UserRow

Tell = Callable[[str], None]


def remember(
    connection: Connection, topic: str, given: Sequence[SeedList], tell: Tell, is_guarded: bool = False
) -> int:
    """Store the seeds and rows, and return how many seeds were forgotten since their sheet no longer lists them."""
    listed_before: set[str] = set()
    paths = {stored_path(source.path) for source in given if source.path}
    for path in paths:
        seeds.add_seed_file(connection, path)
    for source in given:
        if source.is_sheet:
            listed_before |= _save(connection, topic, source, paths, tell)

    def named() -> Iterator[dict[str, Any]]:
        for seed in (seed for source in given for seed in source.each_seed()):
            listed_before.discard(seed.url)
            yield {"url": seed.url, "bare": seed.bare, "query": None}

    seeds.add_seeds(connection, topic, seeds.Origin.USER, named(), is_guarded)
    if dropped := _forget_unlisted(connection, topic, listed_before):
        tell(f"Addresses that are no longer in the sheet are no longer seeds: {dropped}.")
    return dropped


def forget_sheet(connection: Connection, topic: str, typed: str) -> int | None:
    """Forget a sheet, by its path or name, and the seeds that no other lists. Return their number, or None."""
    sheets = stored.list_sheets(connection, topic, typed) if typed else []
    if len(sheets) > 1:
        raise InputError(f"{typed} could be {' or '.join(sheet.name for sheet in sheets)}, so nothing was removed")
    return _forget_unlisted(connection, topic, stored.remove_sheet(connection, topic, sheets[0].id)) if sheets else None


def _save(connection: Connection, topic: str, source: SeedList, paths: set[str], tell: Tell) -> set[str]:
    """Return the addresses of the rows that it replaces. `paths` are the files given with it, which it never does."""
    sheet = _as_sheet(source)
    earlier = [old for old in stored.list_sheets(connection, topic) if old.path == sheet.path or old.path not in paths]
    if any(old.path == sheet.path and old.checksum == sheet.checksum for old in earlier):
        return set()
    earlier.sort(key=lambda old: old.path != sheet.path)
    versions = (old for old in earlier if _is_new_version(connection, source, sheet, old))
    # An export may hold the rows of several sheets.
    replaced = list(versions) if source.is_export else list(filter(None, [next(versions, None)]))
    listed = set()
    for old in replaced:
        if old.path != sheet.path:
            tell(f"{source.path} takes the place of {old.path or old.name}, whose rows it has.")
        listed |= stored.remove_sheet(connection, topic, old.id)
    stored.add_sheet(connection, topic, sheet, _rows(source), place=min((old.id for old in replaced), default=None))
    return listed


def _as_sheet(source: SeedList) -> Sheet:
    assert source.path
    checksum = sha256(ascii(source.chosen).encode())
    for row in _rows(source):
        checksum.update(ascii(tuple(row)).encode())
    headings = {columns.worksheet: columns.headings for columns in source.columns}
    return Sheet(stored_path(source.path), headings, source.chosen or None, checksum.hexdigest())


def _rows(source: SeedList) -> Iterator[UserRow]:
    for row in source.rows:
        urls = list(dict.fromkeys(seed.url for seed in row.seeds))
        yield UserRow(urls, row.cells, row.name, row.worksheet or None, row.line, row.links or None, row.numbers)


def _is_new_version(connection: Connection, source: SeedList, sheet: Sheet, old: Any) -> bool:
    """The same file is, unless it now lists quite other sites. Another file is if it is an edited copy or an export."""
    old_headings = set(chain(*old.headings.values()))
    headings = sorted(old_headings.intersection(chain(*sheet.headings.values())))
    if old.path != sheet.path and 2 * len(headings) <= len(old_headings):
        return False
    marks = {hash(mark) for row in _rows(source) for mark in _marks(row)}
    is_kept = Counter(
        not marks.isdisjoint(map(hash, its_marks))
        for row in stored.rows_of_sheet(connection, old.id)
        if (its_marks := _marks(row))
    )
    if old.path == sheet.path:
        return is_kept[True] > 0 or not is_kept
    # A part that was cut out of a sheet which still exists is no new version of it.
    if is_kept[False] and Path(old.path).is_file():
        return False
    if source.is_export:
        return is_kept[True] > is_kept[False]
    old_contents = _contents(stored.rows_of_sheet(connection, old.id), headings)
    return 2 * (old_contents & _contents(_rows(source), headings)).total() > old_contents.total()


def _marks(row: UserRow) -> list[str]:
    """Return what a row is known by from one version to the next."""
    return [*row.seeds, *filter(None, [row.name])]


def _contents(rows: Iterable[UserRow], headings: list[str]) -> Counter[int]:
    """Numbers are left out, since rows are numbered anew when one is put in."""
    cells = ((row.cells.get(heading, "") for heading in headings) for row in rows)
    return Counter(hash(tuple(cell for cell in row if not cell.isdigit())) for row in cells)


def _forget_unlisted(connection: Connection, topic: str, urls: set[str]) -> int:
    unlisted = urls and urls.difference(stored.seeds_in_sheets(connection, topic))
    return seeds.remove_seeds(connection, topic, ((url, site_of(url)) for url in unlisted))
