"""A kind of form. Built-in and learned topics differ only in their data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recognition.structure import Tree
from recognition.topics.rules import Rule
from recognition.topics.vocabulary import Vocabulary
from recognition.verdict import Method
from recognition.words import words_in

PUBLISHED_THRESHOLD = 0.85


@dataclass(frozen=True)
class Template:
    name: str
    tree: Tree


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    folder: Path
    version: str  # a hash of its data
    description: str
    threshold: float
    queries: list[str]  # for a search service
    templates: list[Template]
    vocabulary: Vocabulary
    role_cues: Mapping[str, Mapping[str, float]]  # what each cue adds to a field's fitness for each role
    anchors: list[str]  # the two roles around which a form is cut out; without them, any group of controls is judged
    subject: frozenset[str]  # cues in a title that make a page worth a search for widgets
    modes: list[str]  # cues that tell kinds of the form apart
    bias: float
    rules: list[Rule]
    weights: Mapping[str, float]  # learned, by feature
    link_cues: Mapping[str, float]
    link_words: Mapping[str, float]  # learned
    learned: Mapping[str, Any]  # from how much it was learned, and how well; empty if it was written

    @property
    def roles(self) -> list[str]:
        return list(self.role_cues)

    def threshold_for(self, method: Method) -> float:
        return self.threshold if method == Method.FULL else PUBLISHED_THRESHOLD

    def promise(self, text: str) -> float:
        """How strongly an anchor, a URL's path or a title suggests that it leads to the form, from -1 to 1."""
        text = text[:200]
        total = sum([self.link_cues.get(cue, 0) for cue in self.vocabulary.cues(text)])
        if self.link_words and (words := set(words_in(text))):
            total += sum([self.link_words.get(word, 0) for word in words]) / math.sqrt(len(words))
        return math.tanh(total)
