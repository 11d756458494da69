"""Putting a topic's folder in place, whole or not at all."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from recognition.errors import InputError
from recognition.topics.folder import read_topic

_HERE, _EXCHANGE = -100, 2  # AT_FDCWD, and RENAME_EXCHANGE on Linux or RENAME_SWAP on macOS


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a path to build the folder at. The old one stays until the new one is whole and can be read."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        new = Path(scratch, "new")
        yield new
        try:
            read_topic(new)
        except InputError as error:
            raise InputError(str(error).replace(str(new), folder.name)) from error
        if not folder.exists():
            new.rename(folder)
        elif not _exchange(new, folder):
            # Outside the scratch folder, so that it outlives a failure between the two steps.
            old = folder.rename(folder.with_name(f"{Path(scratch).name}-{folder.name}"))
            new.rename(folder)
            old.rename(new)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step, which no kill can cut in two. Return whether this file system could."""
    library, paths = ctypes.CDLL(None), (os.fsencode(one), os.fsencode(other))
    if hasattr(library, "renameat2"):
        return not library.renameat2(_HERE, paths[0], _HERE, paths[1], _EXCHANGE)
    return hasattr(library, "renamex_np") and not library.renamex_np(*paths, _EXCHANGE)
