"""Putting a topic's folder in place, whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from recognition.errors import InputError
from recognition.topics.folder import read_topic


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
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        new.rename(folder)
