"""The one way to write a file for the user: whole or not at all, and never in the place of an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from crawler.home import database_url
from recognition.errors import InputError
from storage.database import Database
from storage.errors import BadDatabaseUrl
from storage.seeds import list_seed_files


def check_output(path: Path, suffixes: Sequence[str] = (), inputs: Iterable[str | Path] = ()) -> None:
    """Refuse now what would fail after the work is done. `inputs` are the files that this command is to read."""
    folder = path.resolve().parent
    if suffixes and path.suffix.lower() not in suffixes:
        fault = f"its name must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}"
    elif not folder.is_dir():
        fault = f"there is no folder {folder}"
    elif not os.access(folder, os.W_OK):
        fault = "its folder is read-only"
    elif not path.exists():
        return
    elif not path.is_file():
        fault = "it is not a file"
    elif any(_is_same_file(path, other) for other in (*inputs, *_remembered_inputs())):
        fault = "it is your sheet of seeds or another input; choose another name"
    elif not os.access(path, os.W_OK):
        fault = "it is read-only"
    else:
        return
    raise InputError(f"cannot write {path}: {fault}")


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Yield a draft, which takes the place of `path` once it is whole."""
    check_output(path)
    target = path.resolve()  # a symbolic link stays one
    draft = target.with_name(f".formscout-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _remembered_inputs() -> list[str]:
    """Return the database's own file, and each file that seeds were read from."""
    try:
        database = Database(database_url(), create=False)
    except BadDatabaseUrl:
        return []
    with closing(database), database.read() as connection:
        return [str(database.name), *list_seed_files(connection)]


def _is_same_file(path: Path, other: str | Path) -> bool:
    try:
        return path.samefile(Path(other).expanduser())
    except (OSError, RuntimeError, ValueError):  # it is gone, or is an address
        return False
