"""Reading a topic from its folder."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from recognition.errors import InputError
from recognition.text.vocabulary import Vocabulary, read_phrases
from recognition.text.vocabulary import read_toml as read_toml
from recognition.topics.matrices import MATRICES, read_templates
from recognition.topics.topic import BIAS, PARTS, EvidenceRule, Topic, Weights
from recognition.topics.topic import BUILT_IN as BUILT_IN

FORMAT = 2  # format 1 is the same without `extends` and `business`
PAGES_FORMAT = 3  # adds `matches`, which an earlier release must not pass over
NAME = re.compile(r"[^\W_][\w-]{0,39}")
SETTINGS, WEIGHTS, CORRECTIONS, VOCABULARY = "topic.toml", "weights.json", "corrections.json", "vocabulary"
MARKS = "marks.json"  # the review marks that the corrections come from, by review
LEARNED = ("found", "examples", "false", "counter_examples")  # the counts from cross-validation
COMMON = BUILT_IN / "common"  # words of all kinds of forms, on which any topic can draw
# Release 0.1.0 corrected a built-in topic in a whole copy of it. These are the checksums of such copies.
_COPIES_OF_BUILT_IN = {"b7e014111ae3": "ticketing", "e85eff0be316": "hotels"}
# What the files may hold, by example: a list's items are like its one item, and "*" stands for any key.
_NAMES, _NUMBERS = [""], {"*": 0.0}
_SHAPES = {
    SETTINGS: {
        **dict.fromkeys(("description", "extends", "matches"), ""),
        **dict.fromkeys(("queries", "anchors", "subject", "modes", "borrows"), _NAMES),
        **{key: {"*": _NAMES} for key in ("implies", "keeps", "business")},
        **{"threshold": 0.0, "bias": 0.0, "sells": False, "roles": {"*": _NUMBERS}, "links": _NUMBERS},
        **{"evidence": {"*": [{"when": "", "says": "", "weight": 0.0}]}, "learned": {"*": 0}},
    },
    WEIGHTS: {"forms": _NUMBERS, "links": _NUMBERS},
    CORRECTIONS: _NUMBERS,
}


def topic_names(learned: Path | None = None) -> list[str]:
    """Return the names of the built-in topics and of those in the folder `learned`."""
    places = [BUILT_IN] if learned is None else [BUILT_IN, learned]
    return sorted({file.parent.name for place in places for file in place.glob(f"[!.]*/{SETTINGS}")})


def load_topic(name: str, learned: Path | None = None) -> Topic:
    """Return the topic of this name. One in the folder `learned` takes the place of a built-in one."""
    if NAME.fullmatch(wanted := name.strip().lower()):
        for place in (learned, BUILT_IN):
            if place is not None and (place / wanted / SETTINGS).exists():
                return read_topic(place / wanted)
    raise InputError(f"there is no topic '{name}'; the topics are {', '.join(topic_names(learned))}")


def checked_name(typed: str) -> str:
    """Return a new topic's name as its folder spells it."""
    if not NAME.fullmatch(name := typed.strip().lower()):
        raise InputError(f"a topic's name is up to 40 letters, digits, - and _, not {name!r}")
    return name


def read_topic(folder: Path) -> Topic:
    """Return the topic in a folder, which is read again only after a change."""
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
    own_settings, own_vocabulary = _own_parts(folder)
    if own_settings["format"] not in (1, FORMAT, PAGES_FORMAT):
        raise InputError(f"the topic in {folder} has format {own_settings['format']}; this version reads 1 to 3")
    base = None
    settings, vocabulary = own_settings, own_vocabulary
    if "extends" in own_settings:
        base = read_topic(_built_in(own_settings["extends"]))
        base_settings, base_vocabulary = _own_parts(base.folder)
        settings, vocabulary = base_settings | own_settings, own_vocabulary + base_vocabulary
    vocabulary = list(dict.fromkeys(vocabulary + _shared_vocabulary(settings.get("borrows", []))))
    if (matches := settings.get("matches", "forms")) not in ("forms", "pages"):
        raise ValueError('`matches` must be "forms" or "pages"')
    has_templates = (folder / MATRICES).exists() or (base is None and matches == "forms")
    rules, written = read_rules(settings)
    fitted = _read_file(folder / WEIGHTS)
    files = [*(folder / name for name in (SETTINGS, MATRICES, WEIGHTS, CORRECTIONS)), *vocabulary]
    topic = Topic(
        name=folder.name,
        folder=folder,
        version=_checksum(files, base.version if base else ""),
        description=settings.get("description", ""),
        threshold=float(settings["threshold"]),
        matches_pages=matches == "pages",
        sells=settings.get("sells", False),
        queries=settings.get("queries", []),
        templates=read_templates(folder) if has_templates else base.templates if base else [],
        vocabulary=Vocabulary(read_phrases(vocabulary), settings.get("implies", {}), settings.get("keeps")),
        role_cues=settings.get("roles", {}),
        anchors=settings.get("anchors", []),
        subject=frozenset(settings.get("subject", [])),
        modes=settings.get("modes", []),
        own_business=settings.get("business", {}).get("own", []),
        rivals=settings.get("business", {}).get("rivals", []),
        rules=rules,
        weights=written,
        corrections=_still_weighed(_read_file(folder / CORRECTIONS), rules),
        link_cues=settings.get("links", {}),
        link_words=fitted.get("links", {}),
        learned={key: settings["learned"][key] for key in LEARNED if "learned" in settings},
        base=base,
    )
    if not 0 < topic.threshold <= 1:
        raise ValueError("its threshold must be above 0 and at most 1")
    if len(topic.anchors) not in (0, 2) or not set(topic.anchors) <= set(topic.roles):
        raise ValueError("its anchors must be two of its roles")
    if base:
        topic = topic.changed_by(_read_file(base.folder / WEIGHTS).get("forms", {}))
    return topic.changed_by(_still_weighed(fitted.get("forms", {}), rules)).changed_by(topic.corrections)


def _own_parts(folder: Path) -> tuple[dict[str, Any], list[Path]]:
    """Return the settings and vocabulary files that the folder itself has."""
    vocabulary = sorted(folder.glob(f"{VOCABULARY}/[!.]*.toml"))
    if (folder / CORRECTIONS).exists():
        copied = _COPIES_OF_BUILT_IN.get(_checksum([folder / SETTINGS, *vocabulary]))
        if copied:
            return {"format": FORMAT, "extends": copied}, []
    return _read_file(folder / SETTINGS), vocabulary


def read_rules(settings: Mapping[str, Any]) -> tuple[dict[str, EvidenceRule], dict[str, float]]:
    """Return a topic's rules, and the weights that its author wrote, from which fitting starts."""
    rules = {}
    weights: defaultdict[str, float] = defaultdict(float, {BIAS: float(settings["bias"])})
    for part in PARTS:
        for written in settings.get("evidence", {}).get(part, []):
            rule = EvidenceRule.parse(written["when"], part, written["says"])
            rules[rule.name] = rule
            weights[rule.name] += float(written["weight"])
    return rules, dict(weights)


def _checksum(files: list[Path], more: str = "") -> str:
    contents = [file.read_bytes() for file in files if file.exists()]
    return hashlib.sha256(b"".join([*contents, more.encode()])).hexdigest()[:12]


def _built_in(name: str) -> Path:
    if name not in topic_names():
        raise ValueError(f"it builds on {name!r}, which is no built-in topic")
    return BUILT_IN / name


def _shared_vocabulary(borrowed: Iterable[str]) -> list[Path]:
    """Return the files of the common words, and of the built-in topics that are named."""
    files = sorted(COMMON.glob("*.toml"))
    for name in borrowed:
        files += sorted(_built_in(name).glob(f"{VOCABULARY}/*.toml"))
    return files


def _read_file(file: Path) -> Any:
    """Return what a file of a topic holds, checked."""
    if not file.exists():
        return {}
    content = read_toml(file) if file.name == SETTINGS else json.loads(file.read_bytes())
    _check(content, _SHAPES[file.name], f"in {file.name}")
    return content


def _check(value: Any, shape: Any, where: str) -> None:
    is_number = isinstance(shape, float) and type(value) in (int, float) and abs(value) < 1e9  # NaN is not
    if not is_number and (type(value) is not type(shape) or isinstance(shape, float)):
        raise ValueError(f"{where}: {str(value)[:40]!r} is no {type(shape).__name__}")
    for key, inner in value.items() if isinstance(shape, dict) else ():
        if (own := shape.get(key, shape.get("*"))) is not None:
            _check(inner, own, f"{where}, {key}")
    for inner in value if isinstance(shape, list) else ():
        _check(inner, shape[0], where)


def _still_weighed(stored: Weights, rules: Mapping[str, EvidenceRule]) -> dict[str, float]:
    """Return stored weights without those of rules that have since left the topic, or the one that it extends."""
    return {name: weight for name, weight in stored.items() if name in rules or not name.startswith("if ")}
