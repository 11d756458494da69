"""Which of a page's <div> and <a> widgets may be a topic's fields."""

from functools import cache

from lxml.etree import _Element as Element

from recognition.forms.captions import is_date, wordings
from recognition.forms.widgets import find_widgets, short_texts
from recognition.topics.reading import FIT, PLAIN, Reading, fitness
from recognition.words import words_in


def widgets_for(reading: Reading, roles: list[str]) -> dict[Element, str]:
    topic = reading.topic
    # A text that gives a real field its role is that field's label.
    spoken_for = {
        caption.text.strip()
        for field in reading.fields_read()
        if any(reading.fitness(field, role) >= FIT for role in roles)
        for caption in wordings(reading.captions.of(field))
    }

    @cache
    def fit(text: str, is_a_date: bool = False) -> float:
        cues = dict.fromkeys(topic.vocabulary.cues(text), 1.0) | ({"type_date": 1.0} if is_a_date else {})
        fits = {role: fitness(topic, role, cues) for role in topic.roles} if cues else {"": 0.0}
        best = max(fits, key=lambda role: fits[role])
        return fits[best] if best in roles else 0.0

    def is_label(text: str) -> bool:
        if (found := fit(text)) < 2 * FIT or text in spoken_for:
            return False
        return found >= PLAIN or (len(text.split()) <= 2 and len(words_in(text)) <= 4)

    texts = short_texts(reading.controls.root)
    labels = set(filter(is_label, texts))
    if not labels and not spoken_for and set(topic.anchors) <= set(roles):
        return {}
    labels.update(text for text in texts if is_date(text) and fit(text, True) >= 2 * FIT)
    return find_widgets(reading.controls, labels, lambda name: fit(name) >= PLAIN)
