"""Which of a page's <div> and <a> widgets may be a topic's fields."""

from collections.abc import Callable
from functools import partial

from lxml.etree import _Element as Element

from recognition.forms.captions import is_date, wordings
from recognition.forms.widgets import find_widgets, holders_of, regions_around, short_texts
from recognition.topics.reading import FIT, PLAIN, Reading, text_fitness
from recognition.topics.topic import Topic
from recognition.words import words_in

_MOST_DATES = 3  # a form whose places show only their values is found by its date


def widgets_for(reading: Reading, roles: list[str], within: Element, is_on_subject: bool = True) -> dict[Element, str]:
    topic, fit = reading.topic, partial(_fitness, reading.topic, roles)
    fitting = [field for field in reading.fields_read() if any(reading.fitness(field, role) >= FIT for role in roles)]
    # A text that gives a real field its role is that field's label.
    spoken_for = {caption.text.strip() for field in fitting for caption in wordings(reading.captions.of(field))}
    texts = short_texts(within) - spoken_for
    needs_anchors = set(topic.anchors) <= set(roles)
    labels = {text for text in texts if _is_label(text, fit(text), 2 * FIT if needs_anchors else 1.5 * FIT)}
    anchors = [one for one in fitting if any(reading.fitness(one, role) >= 2 * FIT for role in topic.anchors)]
    if needs_anchors and not (labels or anchors or is_on_subject):
        return {}
    dates = {text for text in texts if is_date(text) and _is_label(text, fit(text, is_a_date=True), 2 * FIT, 8)}
    regions = [within]
    if needs_anchors:
        seeds = holders_of(labels, within) or holders_of(dates, within)[:_MOST_DATES]
        regions = regions_around(seeds + [field.element for field in anchors])
    return find_widgets(regions, reading.controls, labels | dates, partial(_is_name, fit))


def _fitness(topic: Topic, roles: list[str], text: str, is_a_date: bool = False) -> float:
    """For the best of `roles`; none if it fits another role far better."""
    if not (cues := topic.vocabulary.cues(text) | ({"type_date"} if is_a_date else set())):
        return 0.0
    fits = text_fitness(topic, cues)
    wanted = max(fits[role] for role in roles)
    return wanted if wanted >= max(fits.values()) - FIT else 0.0


def _is_label(text: str, fitness: float, least: float, most_words: int = 4) -> bool:
    """The less plain a text's meaning, the shorter it must be."""
    if fitness >= PLAIN:
        return len(words_in(text)) <= most_words + 2
    return fitness >= least and len(words_in(text)) <= most_words and len(text.split()) <= most_words // 2


def _is_name(fit: Callable[[str], float], name: str, can_be_clicked: bool) -> bool:
    return fit(name) >= (2 * FIT if can_be_clicked else PLAIN)
