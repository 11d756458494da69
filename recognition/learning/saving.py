"""Writing what was learned as a topic's folder."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w

from recognition.learning.fitting import ALWAYS, Weights
from recognition.learning.learn import Lesson
from recognition.learning.links import link_cues, link_words
from recognition.learning.measuring import BORROWED, KEYWORD, kindred_cues
from recognition.learning.roles import shared_roles
from recognition.matching.scoring import chance
from recognition.topics.folder import CORRECTIONS, FORMAT, SETTINGS, VOCABULARY, WEIGHTS, read_topic
from recognition.topics.matrices import write_matrices
from recognition.topics.topic import Topic


def save_lesson(folder: Path, lesson: Lesson, keywords: list[str]) -> None:
    roles, role_words = shared_roles([sketch.fields for _, sketch in lesson.examples])
    kindred = kindred_cues(keywords)
    settings = {
        "format": FORMAT,
        "description": f"Learned: {', '.join(keywords)}",
        "threshold": round(chance(lesson.cut), 3),
        "bias": round(lesson.weights[ALWAYS], 3),
        "borrows": list(BORROWED),
        "queries": keywords,
        "learned": asdict(lesson.quality),
        "implies": {cue: [KEYWORD] for cue in kindred},
        "links": link_cues(kindred),
        "roles": roles,
    }
    links = link_words(
        [f"{page.title} {sketch.action.partition('?')[0]}" for page, sketch in lesson.examples],
        [" ".join([page.title, *(sketch.action for sketch in page.sketches)]) for page in lesson.counter_examples],
    )
    with _replacing(folder) as new:
        (new / VOCABULARY).mkdir(parents=True)
        words = {"any": {KEYWORD: ", ".join(keywords)} | role_words}
        (new / VOCABULARY / "words.toml").write_text(tomli_w.dumps(words), encoding="utf-8")
        (new / SETTINGS).write_text(tomli_w.dumps(settings), encoding="utf-8")
        _write_json(new / WEIGHTS, {"forms": _rounded(lesson.weights), "links": links})
        write_matrices(new, {f"example-{number}": tree for number, tree in enumerate(lesson.templates, 1)})
        for seeds in folder.glob("seeds.txt"):  # the one file that is only ever the user's
            shutil.copy(seeds, new)


def save_correction(folder: Path, topic: Topic, weights: Weights) -> None:
    with _replacing(folder) as new:
        shutil.copytree(topic.folder, new, copy_function=shutil.copyfile)
        _write_json(new / CORRECTIONS, _rounded(weights))


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """A path to build the folder at. The old one stays until the new one is whole and can be read."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        new = Path(scratch, "new")
        yield new
        read_topic(new)
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        new.rename(folder)


def _rounded(weights: Weights) -> Weights:
    return {
        name: round(weight, 3) for name, weight in sorted(weights.items()) if abs(weight) >= 0.005 and name != ALWAYS
    }


def _write_json(file: Path, content: object) -> None:
    file.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
