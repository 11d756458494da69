"""Sheets that come through the pages. Each waits in the data folder until its reader has seen how it is read."""

import re
import secrets
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from crawler.home import home
from crawler.seeds.remembering import remember
from crawler.seeds.seed_lists import SeedList, read_sheet
from formscout.output.terminal import printable
from storage.database import Database

_WAITING_SECONDS = 24 * 3600
_NAME_LENGTH = 60  # characters of up to four bytes, where a file's name may have 255


def keep_upload(name: str, content: bytes) -> str:
    """Return the key that the file waits under. Raises InputError if it is no sheet of addresses."""
    name = re.sub(r'[<>:"|?*]', "_", re.split(r"[/\\]", printable(name))[-1])[-_NAME_LENGTH:].strip(". ") or "sheet"
    read_sheet(content, Path(name))
    key = secrets.token_hex(16)
    (_waiting() / key).mkdir(0o700, parents=True)
    (_waiting() / key / name).write_bytes(content)
    for folder in _waiting().iterdir():
        if time.time() - folder.stat().st_mtime > _WAITING_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    return key


def waiting_upload(key: str) -> Path | None:
    return next(_waiting().glob(f"{key}/*"), None) if re.fullmatch("[0-9a-f]{32}", key) else None


def read_upload(file: Path, columns: Sequence[str] = ()) -> SeedList:
    return read_sheet(file.read_bytes(), Path(file.name), columns)


def accept_upload(database: Database, file: Path, topic: str, columns: Sequence[str]) -> None:
    """Store its rows. Its addresses stay behind the address guard, since anyone with the token may have sent them."""
    sheet = read_upload(file, columns)
    sheet.path = stored_upload(file)
    with database.write() as connection:
        remember(connection, topic, [sheet], lambda _: None, is_guarded=True)
    # An excerpt does not take the place of a sheet whose file still exists. An empty one will do for that.
    sheet.path.touch()
    discard_upload(file)


def stored_upload(file: Path) -> Path:
    """Return the path that a waiting file's sheet will be known by."""
    return home() / "uploads" / file.name


def discard_upload(file: Path) -> None:
    shutil.rmtree(file.parent, ignore_errors=True)


def _waiting() -> Path:
    return home() / "uploads" / ".waiting"
