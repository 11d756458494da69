"""Which of a page's <div> and <a> widgets may be a topic's fields."""

from lxml.etree import _Element as Element

from recognition.forms.captions import is_date, wordings
from recognition.forms.widgets import find_widgets, holders_of, regions_around, short_texts
from recognition.topics.reading import FIT, PLAIN, Reading, text_fitness
from recognition.words import words_in

_MOST_WORDS = 6


def widgets_for(reading: Reading, roles: list[str], within: Element) -> dict[Element, str]:
    topic = reading.topic
    fitting = [field for field in reading.fields_read() if any(reading.fitness(field, role) >= FIT for role in roles)]
    # A text that gives a real field its role is that field's label.
    spoken_for = {caption.text.strip() for field in fitting for caption in wordings(reading.captions.of(field))}

    def fit(text: str, is_a_date: bool = False) -> float:
        if not (cues := topic.vocabulary.cues(text) | ({"type_date"} if is_a_date else set())):
            return 0.0
        fits = text_fitness(topic, cues)
        best = max(fits, key=lambda role: fits[role])
        return fits[best] if best in roles else 0.0

    def is_label(text: str) -> bool:
        if (found := fit(text)) < 2 * FIT or text in spoken_for:
            return False
        return len(words_in(text)) <= (_MOST_WORDS if found >= PLAIN else 4) and (found >= PLAIN or text.count(" ") < 2)

    labels = set(filter(is_label, short_texts(within)))
    if not set(topic.anchors) <= set(roles):
        regions = [within]
    else:
        anchors = [one for one in fitting if any(reading.fitness(one, role) >= 2 * FIT for role in topic.anchors)]
        regions = regions_around([*holders_of(labels, within), *(field.element for field in anchors)])
    dates = (
        text
        for region in regions
        for text in short_texts(region)
        if is_date(text) and len(words_in(text)) <= _MOST_WORDS + 2
    )
    labels.update(text for text in dates if fit(text, True) >= 2 * FIT)
    return find_widgets(regions, reading.controls, labels, lambda name: fit(name) >= PLAIN)
