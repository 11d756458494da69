"""Reading a topic from its folder."""

import hashlib
import json
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import templates
from recognition.errors import InputError
from recognition.topics.matrices import MATRICES, read_templates
from recognition.topics.rules import PARTS, Rule
from recognition.topics.topic import Topic
from recognition.topics.vocabulary import Vocabulary

FORMAT = 1
NAME = re.compile(r"[^\W_][\w-]{0,39}")
BUILT_IN = Path(templates.__file__).parent
SETTINGS, WEIGHTS, CORRECTIONS, VOCABULARY = "topic.toml", "weights.json", "corrections.json", "vocabulary"
COMMON = BUILT_IN / "common"  # words of all kinds of forms, on which any topic can draw


def topic_names(learned: Path | None = None) -> list[str]:
    places = [BUILT_IN] if learned is None else [BUILT_IN, learned]
    return sorted({file.parent.name for place in places for file in place.glob(f"[!.]*/{SETTINGS}")})


def load_topic(name: str, learned: Path | None = None) -> Topic:
    """A learned topic takes the place of a built-in one of its name."""
    if NAME.fullmatch(wanted := name.strip().lower()):
        for place in (learned, BUILT_IN):
            if place is not None and (place / wanted / SETTINGS).exists():
                return read_topic(place / wanted)
    raise InputError(f"there is no topic {name!r}; the topics are {', '.join(topic_names(learned))}")


def read_topic(folder: Path) -> Topic:
    try:
        return _read(folder, _stamps(folder))
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the topic in {folder} is damaged: {error} is missing") from error
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"the topic in {folder} is damaged: {error}") from error


def _stamps(folder: Path) -> frozenset[tuple[str, int]]:
    """`formscout.recognise` asks for its topic on every call, so the check for a change must be quick."""
    entries = list(os.scandir(folder))
    entries += [inner for entry in entries if entry.name == VOCABULARY for inner in os.scandir(entry)]
    return frozenset((entry.path, entry.stat().st_mtime_ns) for entry in entries)


@lru_cache(maxsize=16)
def _read(folder: Path, stamps: frozenset[tuple[str, int]]) -> Topic:
    settings = read_toml(folder / SETTINGS)
    if settings["format"] != FORMAT:
        raise InputError(f"the topic in {folder} has format {settings['format']}; this version reads format {FORMAT}")
    vocabulary = sorted(folder.glob(f"{VOCABULARY}/[!.]*.toml")) + shared_vocabulary(settings.get("borrows", []))
    files = [folder / SETTINGS, folder / MATRICES, *folder.glob(WEIGHTS), *folder.glob(CORRECTIONS), *vocabulary]
    weights = _read_json(folder / WEIGHTS)
    version = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    topic = Topic(
        name=folder.name,
        folder=folder,
        version=version,
        description=settings.get("description", ""),
        threshold=float(settings["threshold"]),
        queries=settings.get("queries", []),
        templates=read_templates(folder),
        vocabulary=Vocabulary(read_phrases(vocabulary), settings.get("implies", {}), settings.get("keeps")),
        role_cues={role: _numbers(cues) for role, cues in settings.get("roles", {}).items()},
        anchors=settings.get("anchors", []),
        subject=frozenset(settings.get("subject", [])),
        modes=settings.get("modes", []),
        bias=float(settings["bias"]),
        rules=[Rule.parse(part=part, **rule) for part in PARTS for rule in settings.get("evidence", {}).get(part, [])],
        weights=_numbers(weights.get("forms", {})),
        corrections=_numbers(_read_json(folder / CORRECTIONS)),
        link_cues=_numbers(settings.get("links", {})),
        link_words=_numbers(weights.get("links", {})),
        learned=settings.get("learned", {}),
    )
    if not 0 < topic.threshold <= 1:
        raise ValueError("its threshold must be above 0 and at most 1")
    if len(topic.anchors) not in (0, 2) or not set(topic.anchors) <= set(topic.roles):
        raise ValueError("its anchors must be two of its roles")
    return topic


def shared_vocabulary(borrowed: Iterable[str]) -> list[Path]:
    """The files of the common words, and of the built-in topics that are named."""
    files = sorted(COMMON.glob("*.toml"))
    for name in borrowed:
        if name not in topic_names():
            raise ValueError(f"it borrows from {name!r}, which is no built-in topic")
        files += sorted(BUILT_IN.glob(f"{name}/{VOCABULARY}/*.toml"))
    return files


def _read_json(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.exists() else {}


def _numbers(table: Mapping[str, Any]) -> dict[str, float]:
    return {key: float(value) for key, value in table.items()}


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}") from error


def read_phrases(files: list[Path]) -> dict[str, list[str]]:
    """Each file has a table for each language, and in it the phrases of each cue, with commas between them."""
    phrases: defaultdict[str, list[str]] = defaultdict(list)
    for file in files:
        for language in read_toml(file).values():
            for cue, listed in language.items():
                phrases[cue] += [phrase.strip() for phrase in listed.split(",")]
    return phrases
