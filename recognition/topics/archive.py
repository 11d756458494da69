"""A topic's folder as one ZIP file, to give to another installation."""

import json
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, ConfigDict, FiniteFloat, NonNegativeInt, TypeAdapter, ValidationError

from recognition.errors import InputError
from recognition.text.vocabulary import read_toml
from recognition.topics.folder import CORRECTIONS, SETTINGS, WEIGHTS, checked_name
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
_Numbers = dict[str, FiniteFloat]


class _Strict(BaseModel):
    """What a file must hold, where reading a topic takes it on trust. Other keys are let through."""

    model_config = ConfigDict(strict=True)


class _Learned(_Strict):
    """How many pages a topic was learned from, and how well."""

    found: NonNegativeInt
    examples: NonNegativeInt
    false: NonNegativeInt
    counter_examples: NonNegativeInt


class _Rule(_Strict):
    """One piece of evidence."""

    when: str
    says: str
    weight: FiniteFloat


class _Settings(_Strict):
    """The contents of topic.toml."""

    description: str = ""
    sells: bool = False
    bias: FiniteFloat = 0
    queries: list[str] = []
    anchors: list[str] = []
    subject: list[str] = []
    modes: list[str] = []
    borrows: list[str] = []
    implies: dict[str, list[str]] = {}
    keeps: dict[str, list[str]] = {}
    business: dict[str, list[str]] = {}
    roles: dict[str, _Numbers] = {}
    links: _Numbers = {}
    evidence: dict[str, list[_Rule]] = {}
    learned: _Learned | None = None


class _Weights(_Strict):
    """The contents of weights.json."""

    forms: _Numbers = {}
    links: _Numbers = {}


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
                _check_contents(new, file)
            return folder
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{file} is not a topic that `formscout topic export` made: {error}") from error


def _check_contents(folder: Path, archive: Path) -> None:
    shapes: dict[str, Any] = {SETTINGS: _Settings, WEIGHTS: _Weights, CORRECTIONS: _Numbers}
    for name, shape in shapes.items():
        if not (file := folder / name).exists():
            continue
        try:
            TypeAdapter(shape).validate_python(read_toml(file) if name == SETTINGS else json.loads(file.read_bytes()))
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{archive}: in {name}, {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        except ValueError as error:
            raise InputError(f"{archive}: its {name} is damaged: {error}") from None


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
