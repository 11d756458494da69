"""Writing what was learned as a topic's folder."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

import tomli_w

from recognition.learning.drafts import KEYWORD, write_settings
from recognition.learning.example_pages import EXAMPLES, write_examples
from recognition.learning.learn import Lesson
from recognition.learning.roles import shared_roles
from recognition.matching.scorer import chance
from recognition.topics.folder import CORRECTIONS, FORMAT, MARKS, SETTINGS, WEIGHTS, read_toml
from recognition.topics.matrices import write_matrices
from recognition.topics.replacing import replacing
from recognition.topics.topic import Topic, Weights


def save_lesson(folder: Path, lesson: Lesson) -> None:
    draft, counts = lesson.draft, lesson.counts
    settings = draft.settings | {
        "threshold": round(chance(lesson.cut), 3),
        "learned": {
            "found": counts.found,
            "examples": counts.found + counts.missed,
            "false": counts.false_matches,
            "counter_examples": counts.false_matches + counts.refused,
        },
    }
    phrases = {KEYWORD: draft.settings["queries"]}
    if lesson.taken and not draft.origin:
        settings["roles"], role_phrases = shared_roles([sketch.fields for _, sketch in lesson.taken])
        phrases |= role_phrases
    changes = {name: weight - draft.topic.weights.get(name, 0) for name, weight in lesson.topic.weights.items()}
    with replacing(folder) as new:
        write_settings(new, settings, phrases)
        write_weights(new, changes, lesson.links)
        write_matrices(new, {f"example-{number}": tree for number, tree in enumerate(lesson.templates, 1)})
        write_examples(new / EXAMPLES, lesson.examples)
        for seeds in folder.glob("seeds.txt"):  # the one file that is only ever the user's
            shutil.copy(seeds, new)


def write_weights(folder: Path, forms: Weights, links: Weights) -> None:
    _write_json(folder / WEIGHTS, {"forms": _rounded(forms), "links": links})


def save_correction(folder: Path, topic: Topic, changes: Weights, marks: Mapping[int, bool]) -> None:
    """Beside a built-in topic the folder holds only what the marks add, so that it follows upgrades."""
    with replacing(folder) as new:
        if folder.exists():
            shutil.copytree(folder, new)
        else:
            new.mkdir()
            (new / SETTINGS).write_text(tomli_w.dumps(_bare_extension(topic)), encoding="utf-8")
        _write_json(new / CORRECTIONS, _rounded(changes))
        _write_json(new / MARKS, marks)


def remove_correction(topic: Topic) -> None:
    """A folder that then adds nothing to its built-in topic goes too."""
    own_files = {file.name for file in topic.folder.iterdir()} - {CORRECTIONS, MARKS}
    if own_files == {SETTINGS} and read_toml(topic.folder / SETTINGS) == _bare_extension(topic):
        shutil.rmtree(topic.folder)
    else:
        # An empty file rather than none, by which a copy that release 0.1.0 made is still known as one.
        save_correction(topic.folder, topic, {}, {})


def _bare_extension(topic: Topic) -> dict[str, object]:
    return {"format": FORMAT, "extends": topic.name}


def _rounded(weights: Weights) -> Weights:
    return {name: round(weight, 3) for name, weight in sorted(weights.items()) if round(weight, 3)}


def _write_json(file: Path, content: object) -> None:
    file.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
