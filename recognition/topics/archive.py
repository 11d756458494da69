"""A topic's folder as one ZIP file, to give to another installation."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

from recognition.errors import InputError
from recognition.topics.folder import SETTINGS, checked_name
from recognition.topics.replacing import replacing
from recognition.topics.topic import Topic

_MAX_BYTES = 50 * 2**20
_MAX_FILES = 1000
_PLAIN_NAME = r"[^./\\:\x00][^/\\:\x00]*"
# Not marks.json, whose numbers mean something in one database only.
_TOPIC_FILE = re.compile(
    r"topic\.toml|(?:matrices|weights|corrections)\.json|examples\.jsonl\.gz|seeds\.txt"
    rf"|vocabulary/{_PLAIN_NAME}\.toml|forms/{_PLAIN_NAME}\.html"
)


def export_topic(topic: Topic, file: Path | BinaryIO) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(topic.folder.rglob("*")):
            inner = path.relative_to(topic.folder).as_posix()
            if _TOPIC_FILE.fullmatch(inner):
                archive.write(path, f"{topic.name}/{inner}")


def import_topic(file: Path, learned: Path, name: str | None, replace: bool) -> Path:
    """Unpack the topic into the folder `learned`, and return its own folder. Files that no topic has are left out."""
    try:
        with zipfile.ZipFile(file) as archive:
            top = _top_of(archive, file)
            folder = learned / checked_name(name or Path(top).name or file.stem)
            if folder.exists() and not replace:
                raise InputError(f"there is a topic {folder.name} already; give --replace, or another --name")
            with replacing(folder) as new:
                _unpack(archive, top, new)
            return folder
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{file} is not a topic that `formscout topic export` made: {error}") from error


def _top_of(archive: zipfile.ZipFile, file: Path) -> str:
    """The path of the topic's folder in the archive, which a person may have zipped from outside or inside."""
    members = archive.infolist()
    if len(members) > _MAX_FILES or sum(member.file_size for member in members) > _MAX_BYTES:
        raise InputError(f"{file} holds more than {_MAX_FILES:,} files or {_MAX_BYTES // 2**20} MiB, as no topic does")
    tops = [name.removesuffix(SETTINGS) for name in archive.namelist() if name.rpartition("/")[2] == SETTINGS]
    if len(tops) != 1:
        raise InputError(f"{file} must hold one {SETTINGS}, and holds {len(tops)}")
    return tops[0]


def _unpack(archive: zipfile.ZipFile, top: str, folder: Path) -> None:
    for name in archive.namelist():
        inner = name.removeprefix(top)
        if name.startswith(top) and _TOPIC_FILE.fullmatch(inner):
            (folder / inner).parent.mkdir(parents=True, exist_ok=True)
            (folder / inner).write_bytes(archive.read(name))
