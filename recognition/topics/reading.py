"""A page's fields as one topic reads them: the cues in their captions, and their fitness for each role."""

from functools import cached_property

from recognition.forms.captions import NAME, OPTIONS, Captions, shows_a_date, wordings
from recognition.forms.controls import CHOICES, Control, Controls
from recognition.forms.texts import tidy
from recognition.topics.topic import Topic

Cues = dict[str, float]  # each with the trust of the best caption that has it
FIT = 0.25  # the least fitness that gives a field a role
_SENTENCE = 45  # characters; the words of a longer caption are less likely to name the field


def fitness(topic: Topic, role: str, cues: Cues) -> float:
    weights = topic.role_cues[role]
    return sum([weights[cue] * trust for cue, trust in cues.items() if cue in weights])


def names_a_role(topic: Topic, text: str) -> bool:
    """Whether `text` alone would do as the label of one of the topic's fields."""
    cues = topic.vocabulary.cues(text)
    return bool(cues) and any(fitness(topic, role, dict.fromkeys(cues, 1.0)) >= 2 * FIT for role in topic.role_cues)


class Reading:
    def __init__(self, controls: Controls, topic: Topic) -> None:
        self.controls = controls
        self.topic = topic
        self._cues: dict[Control, Cues] = {}

    @cached_property
    def captions(self) -> Captions:
        return Captions(self.controls)

    def cues(self, field: Control) -> Cues:
        if field not in self._cues:
            self._cues[field] = self._read(field)
        return self._cues[field]

    def _read(self, field: Control) -> Cues:
        found = {f"type_{field.kind}": 1.0}
        captions = self.captions.of(field)
        for text, trust, source in captions:
            if source != NAME and source != OPTIONS and len(text) > _SENTENCE:
                trust *= 0.7
            for cue in self.topic.vocabulary.cues(text):
                key = f"lists_{cue}" if source == OPTIONS else cue
                if trust > found.get(key, 0):
                    found[key] = trust
        if shows_a_date(captions):
            found["type_date"] = 1.0
        return found

    def fitness(self, field: Control, role: str) -> float:
        return 0.0 if field.kind in CHOICES else fitness(self.topic, role, self.cues(field))

    def label(self, field: Control, role: str | None = None) -> str:
        """The caption that a visitor would take for the field's name."""
        texts = [caption.text for caption in wordings(self.captions.of(field))]
        if role is not None:
            cues = self.topic.vocabulary.cues
            texts.sort(key=lambda text: fitness(self.topic, role, dict.fromkeys(cues(text), 1.0)) < 1.5 * FIT)
        return tidy(texts[0]) if texts else ""
