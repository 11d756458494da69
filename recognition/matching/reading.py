"""A page's fields as one topic reads them: the cues in their captions, and their fitness for each role."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from lxml.etree import _Element as Element

from recognition.forms.captions import (
    HINT,
    LABEL,
    NAME,
    NEARBY,
    OPTIONS,
    SHOWN,
    VALUE,
    Captions,
    listed_kind,
    listed_names,
    shown_kind,
    wordings,
)
from recognition.forms.controls import CHOICES, WIDGET, Control, Controls
from recognition.forms.texts import text_of, tidy
from recognition.forms.tokens import SpamTraps
from recognition.topics.topic import Topic

Cues = dict[str, float]  # each with the trust of the best caption that has it
FIT = 0.25  # the least fitness that gives a field a role
PLAIN = 0.85  # a fitness that leaves no doubt
_SENTENCE = 45  # characters; the words of a longer caption are less likely to name the field


def fitness(topic: Topic, role: str, cues: Cues) -> float:
    weights = topic.role_cues[role]
    return sum([weights[cue] * trust for cue, trust in cues.items() if cue in weights])


@lru_cache(maxsize=5000)
def text_fitness(topic: Topic, cues: frozenset[str]) -> dict[str, float]:
    """For each role, of a text that has these cues."""
    return {role: fitness(topic, role, dict.fromkeys(cues, 1.0)) for role in topic.roles}


class Reading:
    def __init__(self, controls: Controls, topic: Topic) -> None:
        self.controls = controls
        self.topic = topic
        self._cues: dict[Control, Cues] = {}
        self._fitness: dict[tuple[Control, str], float] = {}

    def with_widgets(self, widgets: Mapping[Element, str]) -> "Reading":
        """Read the page again with drawn fields. A widget changes the captions of its neighbours only."""
        again = Reading(Controls(self.controls.root, widgets), self.topic)
        known = {field.element: cues for field, cues in self._cues.items()}
        fields = again.controls.fields
        for field in fields:
            neighbours = fields[max(field.place - 2, 0) : field.place + 3]
            if field.element in known and all(one.kind != WIDGET for one in neighbours):
                again._cues[field] = known[field.element]
        return again

    @cached_property
    def captions(self) -> Captions:
        return Captions(self.controls)

    @cached_property
    def spam_traps(self) -> SpamTraps:
        return SpamTraps(self.controls)

    def cues(self, field: Control) -> Cues:
        if field not in self._cues:
            self._cues[field] = self._read(field)
        return self._cues[field]

    def _read(self, field: Control) -> Cues:
        found = {f"type_{field.kind}": 1.0}
        captions = self.captions.of(field)
        said = max([self._anchor_fitness(text) for text, _, source in captions if source in (LABEL, VALUE)], default=0)
        for text, trust, source in captions:
            # A field that speaks for itself is believed before its neighbours, and if plainly, before its name too.
            if (source == NEARBY and said >= 2 * FIT) or (source in (NAME, HINT) and said >= PLAIN):
                trust *= 0.35
            if source in SHOWN and len(text) > _SENTENCE:
                trust *= 0.6
            cues = self.topic.vocabulary.cues(text)
            # Classes are full of words such as "mobile" and "max", so they may suggest a role but not rule one out.
            for cue in cues & self.topic.role_words if source == HINT else cues:
                key = f"lists_{cue}" if source == OPTIONS else cue
                if trust > found.get(key, 0):
                    found[key] = trust
        if kind := shown_kind(captions):
            found[f"type_{kind}"] = 1.0
        if field.kind == "select":
            if listed := listed_kind(captions):
                found[f"lists_{listed}"] = 1.0
            if self._has_twin(field):
                found["type_twin"] = 1.0
        return found

    def _anchor_fitness(self, text: str) -> float:
        if not (cues := self.topic.vocabulary.cues(text)):
            return 0.0
        fits = text_fitness(self.topic, cues)
        return max([fits[role] for role in self.topic.anchors], default=0)

    def _has_twin(self, field: Control) -> bool:
        """Whether a list beside this one offers much the same."""
        beside = self.controls.fields[max(field.place - 1, 0) : field.place + 2]
        others = [other for other in beside if other is not field and other.kind == "select"]
        names = set(listed_names(field)) if others else set()
        return len(names) > 1 and any(len(names.intersection(listed_names(other))) > 1 for other in others)

    def fields_read(self) -> list[Control]:
        return list(self._cues)

    def has_any_role(self, field: Control) -> bool:
        return any(self.fitness(field, role) >= FIT for role in self.topic.roles)

    def button_cues(self, button: Control) -> frozenset[str]:
        element = button.element
        text = element.get("value") or text_of(element, 1) or element.get("aria-label", "")
        return self.topic.vocabulary.cues(text[:40])

    def names_subject(self, button: Control) -> bool:
        return not self.topic.subject.isdisjoint(self.button_cues(button))

    def has_seen_subject(self) -> bool:
        """Whether a field that was read fits a role and names the topic's subject."""
        return any(
            not self.topic.subject.isdisjoint(cues) and self.has_any_role(one) for one, cues in self._cues.items()
        )

    def fitness(self, field: Control, role: str) -> float:
        if (field, role) not in self._fitness:
            self._fitness[field, role] = 0.0 if field.kind in CHOICES else fitness(self.topic, role, self.cues(field))
        return self._fitness[field, role]

    def chief_cue(self, field: Control, role: str) -> str:
        """The one that adds most to its fitness."""
        cues, weights = self.cues(field), self.topic.role_cues[role]
        return max(sorted(cues), key=lambda cue: cues[cue] * weights.get(cue, 0))

    def label(self, field: Control, role: str | None = None) -> str:
        """The caption that a visitor would take for the field's name."""
        texts = [caption.text for caption in wordings(self.captions.of(field))]
        if role is not None:
            cues = self.topic.vocabulary.cues
            texts.sort(key=lambda text: text_fitness(self.topic, cues(text))[role] < 1.5 * FIT)
        return tidy(texts[0]) if texts else ""
