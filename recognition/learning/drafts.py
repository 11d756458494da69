"""The topics that learning may start from: a blank one, or one that takes over more or less of a built-in topic."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomli_w

from recognition.learning.link_words import link_cues
from recognition.text.vocabulary import Vocabulary, read_phrases
from recognition.topics.folder import (
    COMMON,
    FORMAT,
    PAGES_FORMAT,
    SETTINGS,
    VOCABULARY,
    load_topic,
    read_toml,
    read_topic,
    topic_names,
)
from recognition.topics.matrices import write_matrices
from recognition.topics.topic import Topic

KEYWORD = "keyword"
# Where a keyword stands says how surely it names the form.
KEYWORD_PRIOR = {
    "button:keyword": 1.5,
    "markup:keyword": 1.0,
    "heading:keyword": 0.8,
    "field:keyword": 0.5,
    "title:keyword": 0.3,
}
_BLANK_BIAS = -2.0
_ANCHOR_PRIOR = 1.5
_OF_ANY_FORM = {"search", "send", "edit", "aside"}
Settings = dict[str, Any]  # as in topic.toml


@dataclass(frozen=True)
class Draft:
    """A topic before any example has moved its weights."""

    settings: Settings
    topic: Topic  # as the settings make it
    prior: dict[str, float]  # what is assumed on top of that, before any example
    origin: str = ""  # the built-in topic that it draws on

    @property
    def start(self) -> Topic:
        return self.topic.changed_by(self.prior)


def blank_draft(keywords: list[str]) -> Draft:
    """Return the draft for which any group of controls may be the form. It borrows the built-in topics' words."""
    return _draft(_blank_settings(keywords) | {"borrows": _form_topics()}, keywords, KEYWORD_PRIOR)


def page_draft(keywords: list[str]) -> Draft:
    """Return the draft of a topic whose results are pages."""
    settings = _blank_settings(keywords) | {"format": PAGES_FORMAT, "matches": "pages", "bias": 0.0}
    return _draft(settings | {"subject": [KEYWORD]}, keywords, {"title:keyword": 1.0, "heading:keyword": 0.5})


def borrowing_drafts(keywords: list[str]) -> list[Draft]:
    """Return each built-in topic as a whole, then each one's pair of anchors without its weights."""
    whole, paired = [], []
    for name in _form_topics():
        built_in = load_topic(name)
        whole.append(_draft({"format": FORMAT, "extends": name}, keywords, {}, name))
        theirs, settings = read_toml(built_in.folder / SETTINGS), _blank_settings(keywords)
        settings |= {key: theirs[key] for key in ("anchors", "roles", "keeps", "business") if key in theirs}
        settings |= {
            "bias": _BLANK_BIAS - 2 * _ANCHOR_PRIOR,
            "borrows": [name],
            "subject": [KEYWORD, *theirs["subject"], *built_in.rivals],
            "implies": theirs.get("implies", {}) | settings["implies"],
        }
        prior = KEYWORD_PRIOR | {f"role:{role}": _ANCHOR_PRIOR for role in built_in.anchors}
        paired.append(_draft(settings, keywords, prior, name))
    return whole + paired


def _form_topics() -> list[str]:
    return [name for name in topic_names() if not load_topic(name).matches_pages]


def _blank_settings(keywords: list[str]) -> Settings:
    kindred = _kindred_cues(keywords)
    return {
        "format": FORMAT,
        "threshold": 0.5,
        "bias": _BLANK_BIAS,
        "implies": {cue: [KEYWORD] for cue in kindred},
        "links": link_cues(kindred),
    }


def _kindred_cues(keywords: list[str]) -> list[str]:
    """Return the common cues that a keyword is a phrase of. They bring it its synonyms, in other languages too."""
    actions = Vocabulary(read_phrases([COMMON / "actions.toml"]), {})
    return sorted({cue for keyword in keywords for cue in actions.cues(keyword)} - _OF_ANY_FORM)


def _draft(settings: Settings, keywords: list[str], prior: dict[str, float], origin: str = "") -> Draft:
    """It is read from a folder as the finished topic will be, so that both measure a form alike."""
    settings = settings | {"description": f"Learned: {', '.join(keywords)}", "queries": keywords}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_settings(folder, settings, {KEYWORD: keywords})
        write_matrices(folder, {})
        return Draft(settings, read_topic(folder), prior, origin)


def write_settings(folder: Path, settings: Settings, phrases: dict[str, list[str]]) -> None:
    """Write a topic's topic.toml and its own phrases."""
    (folder / VOCABULARY).mkdir(parents=True)
    words = {"any": {cue: ", ".join(spellings) for cue, spellings in phrases.items()}}
    (folder / VOCABULARY / "words.toml").write_text(tomli_w.dumps(words), encoding="utf-8")
    (folder / SETTINGS).write_text(tomli_w.dumps(settings), encoding="utf-8")
