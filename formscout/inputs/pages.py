"""The pages behind a command's arguments: files, folders, standard input, URLs and WARC files."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from io import BufferedReader
from itertools import islice
from pathlib import Path
from typing import cast

from formscout.inputs.source import READ_LIMIT, Source, saved_page
from recognition.errors import InputError, UnreadablePage
from recognition.page import Page

__all__ = ["Source", "read_page", "read_pages", "read_stream"]

STANDARD_INPUT = "-"
_URL = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_PAGE_NAME = re.compile(r"\.([msx]?html?|mht|aspx?|jsp|php|warc)(\.gz)?$", re.IGNORECASE)
_PAGE_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<[!?][^>]*>\s*)*<(!doctype html|html|head|body|form)\b", re.IGNORECASE)
_GZIP_START = b"\x1f\x8b"
_URL_WEIGHT = 100_000  # in the progress, a URL counts as a page of a usual size


def read_pages(inputs: Iterable[str], on_progress: Callable[[float], None] = lambda share: None) -> Iterator[Source]:
    """Yield the pages in the order given. `on_progress` hears what share of the input is done, from 0 to 1.

    A mistake in `inputs` is raised at once. A page that cannot be read raises only from its own `page()`.
    """
    named = list(inputs)
    sources = _read_all([place for typed in named for place in _places(typed)], on_progress)
    names = set(named)
    return (replace(source, essential=True) if source.name in names else source for source in sources)


def read_page(path: Path, merit: Callable[[Page], float]) -> Page:
    """Return the one page in a file, or the frame saved with it that has more `merit`."""
    sources = [source for source, _ in islice(_read(str(path.absolute())), 2)]
    if len(sources) != 1:
        raise UnreadablePage("unreadable", "the file is an archive, not one page")
    return sources[0].best_part(merit).page()


def _places(typed: str) -> list[str]:
    if typed == STANDARD_INPUT:
        return [typed]
    if _URL.match(typed):
        from formscout.inputs.fetch import check_url

        check_url(typed)
        return [typed]
    if not typed or not Path(typed).exists():
        hint = "; a URL starts with https://" if typed.startswith("www.") else ""
        raise InputError(f"there is no file or folder {typed!r}{hint}")
    if not Path(typed).is_dir():
        return [typed]
    if places := list(_pages_in(typed)):
        return places
    raise InputError(f"the folder {typed} holds no pages or WARC files")


def _pages_in(folder: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot list {error.filename}: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from (str(path) for path in paths if path.is_file() and _is_page(path))


def _is_page(path: Path) -> bool:
    """Tell a page from the images and scripts that were saved with it. A mirror's may have any name."""
    if _PAGE_NAME.search(path.name):
        return True
    try:
        with path.open("rb") as file:
            return bool(_PAGE_START.match(file.read(1024)))
    except OSError:
        return True  # reading it will say what is wrong


def _read_all(places: list[str], on_progress: Callable[[float], None]) -> Iterator[Source]:
    sizes = [_size(place) for place in places]
    done, total = 0, sum(sizes)
    for place, size in zip(places, sizes, strict=True):
        for source, position in _read(place):
            yield source
            on_progress((done + min(position, size)) / total)
        done += size
        on_progress(done / total)


def _size(place: str) -> int:
    try:
        return Path(place).stat().st_size or 1
    except (OSError, ValueError):
        return _URL_WEIGHT


def _read(place: str) -> Iterator[tuple[Source, int]]:
    """Yield each page, with how many of the file's bytes have been read."""
    if _URL.match(place):
        from formscout.inputs.fetch import fetch

        yield replace(fetch(place), essential=True), 0
        return
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) if place == STANDARD_INPUT else open(place, "rb") as file:  # noqa: PTH123
            for source in read_stream(place, file):
                yield source, file.tell() if file.seekable() else 0
    except OSError as error:
        yield _unreadable(place, error), 0


def read_stream(name: str, stream: BufferedReader) -> Iterator[Source]:
    """Yield the pages in an open file: HTML, MHTML or WARC, zipped or not. Damage ends it with an unreadable page."""
    try:
        yield from _unpack(name, stream)
    except (OSError, EOFError, zlib.error) as error:
        yield _unreadable(name, error)


def _unreadable(name: str, error: Exception) -> Source:
    if reason := getattr(error, "strerror", None):
        return Source(name, UnreadablePage("unreadable", reason), essential=True)
    damage = UnreadablePage("unreadable", f"the file is damaged or cut short ({error})")
    return Source(name, damage, essential=True)


def _unpack(name: str, stream: BufferedReader) -> Iterator[Source]:
    # Unpacked here because warcio passes over damage, and refuses an archive that was zipped as a whole.
    if stream.peek(2).startswith(_GZIP_START):
        stream = cast(BufferedReader, gzip.GzipFile(fileobj=stream))
    if stream.peek(5).startswith(b"WARC/"):
        from formscout.inputs.web_archives import read_warc

        yield from read_warc(stream)
    else:
        yield saved_page(name, stream.read(READ_LIMIT))
