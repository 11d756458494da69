"""A page's fields as one topic reads them: the cues in their captions, and their fitness for each role."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from lxml.etree import _Element as Element

from recognition.forms.captions import HINT, LABEL, NAME, NEARBY, OPTIONS, SHOWN, VALUE, Captions
from recognition.forms.controls import CHOICES, WIDGET, Control, Controls
from recognition.forms.texts import text_of, tidy
from recognition.forms.tokens import SpamTraps
from recognition.topics.topic import Topic

Cues = dict[str, float]  # each with the trust of the best caption that has it
FIT = 0.25  # the least fitness that gives a field a role
CLEAR, STRONG, PLAIN = 0.5, 0.75, 0.85  # greater ones; the last leaves no doubt
CONTROLS_READ = 30  # buttons, in search of the subject
_SENTENCE = 45  # characters; the words of a longer caption are less likely to name the field


def _fitness(topic: Topic, cues: Cues) -> dict[str, float]:
    fits = dict.fromkeys(topic.roles, 0.0)
    # In a fixed order: a set's differs between processes, and so would a sum that falls on a threshold.
    for cue, trust in sorted(cues.items()):
        for role, weight in topic.roles_of_cue.get(cue, ()):
            fits[role] += weight * trust
    return fits


@lru_cache(maxsize=5000)
def text_fitness(topic: Topic, cues: frozenset[str]) -> dict[str, float]:
    """Return how well a text with these cues fits each role."""
    return _fitness(topic, dict.fromkeys(cues, 1.0))


class FieldReading:
    """Says what each field of a page asks for. A field is read once, and only when it is asked about."""

    def __init__(self, controls: Controls, topic: Topic) -> None:
        self.controls = controls
        self.topic = topic
        self.captions = Captions(controls)
        self._cues: dict[Control, Cues] = {}
        self._fits: dict[Control, dict[str, float]] = {}
        self._button_cues: dict[Control, frozenset[str]] = {}

    def with_widgets(self, widgets: Mapping[Element, str]) -> "FieldReading":
        """Read the page again with drawn fields. A widget changes the captions of its neighbours only."""
        again = FieldReading(Controls(self.controls.root, widgets), self.topic)
        known = {field.element: cues for field, cues in self._cues.items()}
        fields = again.controls.fields
        for field in fields:
            neighbours = fields[max(field.place - 2, 0) : field.place + 3]
            if field.element in known and all(one.kind != WIDGET for one in neighbours):
                again._cues[field] = known[field.element]
        return again

    @cached_property
    def spam_traps(self) -> SpamTraps:
        return SpamTraps(self.controls)

    def cues(self, field: Control) -> Cues:
        """Return the cues of the field's captions, and those of its kind and content, such as `type_date`."""
        if field not in self._cues:
            self._cues[field] = self._said_of(field) | dict.fromkeys(self.captions.content_cues(field), 1.0)
        return self._cues[field]

    def _said_of(self, field: Control) -> Cues:
        cues_in, topic = self.topic.vocabulary.cues, self.topic
        said = [(caption, cues) for caption in self.captions.of(field) if (cues := cues_in(caption.text))]
        own_words = (text_fitness(topic, cues) for caption, cues in said if caption.source in (LABEL, VALUE))
        own_fitness = max([fits[role] for fits in own_words for role in topic.anchors], default=0)
        found: Cues = {}
        for (text, trust, source), cues in said:
            # A field that speaks for itself is believed before its neighbours, and if plainly, before its name too.
            if (source == NEARBY and own_fitness >= CLEAR) or (source in (NAME, HINT) and own_fitness >= PLAIN):
                trust *= 0.35
            if source in SHOWN and len(text) > _SENTENCE:
                trust *= 0.6
            # Classes are full of words such as "mobile" and "max", so they may suggest a role but not rule one out.
            for cue in cues & topic.role_words if source == HINT else cues:
                key = f"lists_{cue}" if source == OPTIONS else cue
                found[key] = max(trust, found.get(key, 0))
        return found

    def fields_read(self) -> list[Control]:
        return list(self._cues)

    def fitness(self, field: Control, role: str) -> float:
        """Return how well the field fits the role; see FIT."""
        if field not in self._fits:
            self._fits[field] = _fitness(self.topic, {} if field.kind in CHOICES else self.cues(field))
        return self._fits[field][role]

    def text_fitness(self, text: str) -> dict[str, float]:
        """Return how well a text by itself fits each role."""
        return text_fitness(self.topic, self.topic.vocabulary.cues(text))

    def has_any_role(self, field: Control) -> bool:
        return any(self.fitness(field, role) >= FIT for role in self.topic.roles)

    def has_third_role(self, fields: Iterable[Control]) -> bool:
        """Return whether one of the fields fits the topic's first role after the anchors, such as a journey's date."""
        role = self.topic.third_role
        return role is not None and any(self.fitness(field, role) >= FIT for field in fields)

    def label(self, field: Control, role: str | None = None) -> str:
        """Return the caption that a visitor would take for the field's name."""
        texts = self.captions.wordings(field)
        if role is not None:
            texts.sort(key=lambda text: self.text_fitness(text)[role] < 1.5 * FIT)
        return tidy(texts[0]) if texts else ""

    @cached_property
    def subject_buttons(self) -> list[Control]:
        """Those of the page's first buttons that name the topic's subject."""
        return [button for button in self.controls.buttons[:CONTROLS_READ] if self.names_subject(button)]

    def names_subject(self, button: Control) -> bool:
        return not self.topic.subject.isdisjoint(self.button_cues(button))

    def button_cues(self, button: Control) -> frozenset[str]:
        if button not in self._button_cues:
            element = button.element
            text = element.get("value") or text_of(element, 1) or element.get("aria-label", "")
            self._button_cues[button] = self.topic.vocabulary.cues(text[:40])
        return self._button_cues[button]
