"""A kind of form. Built-in and learned topics differ only in their data."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from recognition.structure import Tree
from recognition.topics.rules import Rule
from recognition.topics.vocabulary import Vocabulary
from recognition.verdict import Method
from recognition.words import words_in

PUBLISHED_THRESHOLD = 0.85
Weights = Mapping[str, float]


@dataclass(frozen=True)
class Template:
    name: str
    tree: Tree


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    folder: Path
    vocabulary: Vocabulary
    version: str = ""  # a hash of its data
    description: str = ""
    threshold: float = 0.5
    queries: list[str] = field(default_factory=list)  # for a search service
    templates: list[Template] = field(default_factory=list)
    role_cues: Mapping[str, Weights] = field(default_factory=dict)  # what each cue adds to a field's fitness
    anchors: list[str] = field(default_factory=list)  # two roles to cut a form out around; else any group is judged
    subject: frozenset[str] = frozenset()  # cues that make a page worth reading with care
    modes: list[str] = field(default_factory=list)  # cues that tell kinds of the form apart
    bias: float = 0.0
    rules: list[Rule] = field(default_factory=list)
    weights: Weights = field(default_factory=dict)  # learned, by feature
    corrections: Weights = field(default_factory=dict)  # learned from review marks, by feature
    link_cues: Weights = field(default_factory=dict)
    link_words: Weights = field(default_factory=dict)  # learned
    learned: Mapping[str, Any] = field(default_factory=dict)  # from how many pages, and how well

    @cached_property
    def roles(self) -> list[str]:
        return list(self.role_cues)

    @cached_property
    def role_words(self) -> frozenset[str]:
        """The cues that speak for some role."""
        return frozenset(cue for weights in self.role_cues.values() for cue, weight in weights.items() if weight > 0)

    def is_named_in(self, texts: Iterable[str]) -> bool:
        return any(not self.subject.isdisjoint(self.vocabulary.cues(text)) for text in texts)

    def threshold_for(self, method: Method) -> float:
        return self.threshold if method == Method.FULL else PUBLISHED_THRESHOLD

    def promise(self, text: str) -> float:
        """How strongly an anchor, a URL's path or a title suggests that it leads to the form, from -1 to 1."""
        text = text[:200]
        total = sum([self.link_cues.get(cue, 0) for cue in self.vocabulary.cues(text)])
        if self.link_words and (words := set(words_in(text))):
            total += sum([self.link_words.get(word, 0) for word in words]) / math.sqrt(len(words))
        return math.tanh(total)
