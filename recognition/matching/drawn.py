"""Which of a page's <div> and <a> widgets may be a topic's fields."""

from collections.abc import Callable
from functools import cache, partial
from itertools import islice

from lxml.etree import _Element as Element

from recognition.forms.captions import wordings
from recognition.forms.controls import Control
from recognition.forms.texts import leads_away, texts_before
from recognition.forms.widgets import find_widgets, holders_of, regions_around, short_texts
from recognition.matching.reading import FIT, PLAIN, Reading, text_fitness
from recognition.text.dates import shows_date
from recognition.text.words import words_in
from recognition.topics.topic import Topic

_MOST_DATES = 3  # a form whose places show only their values is found by its date
_BUTTONS_READ = 30
_LONGEST_DATE = 30


def buttons_suggest_widgets(reading: Reading) -> bool:
    """Whether one of the first buttons or radio buttons names the subject, or searches by a date."""
    controls = reading.controls
    radios = [field for field in controls.fields if field.kind == "radio"]
    return any(
        reading.names_subject(control)
        or ("search" in reading.button_cues(control) and _follows_a_date(control, reading))
        for control in controls.buttons[:_BUTTONS_READ] + radios[:_BUTTONS_READ]
    )


def _follows_a_date(button: Control, reading: Reading) -> bool:
    """A drawn one, or a picker. An ordinary search button follows the box that is typed in."""
    earlier = [field.element for field in reading.controls.fields[max(button.place - 1, 0) : button.place]]
    texts = (
        text for text, holder in islice(texts_before(button.element, button.form, earlier), 6) if not leads_away(holder)
    )
    return any("readonly" in field.attrib for field in earlier) or any(
        len(text) < _LONGEST_DATE and (shows_date(text) or "date" in reading.topic.vocabulary.cues(text))
        for text in texts
    )


def widgets_for(reading: Reading, roles: list[str], within: Element, is_likely: bool = True) -> dict[Element, str]:
    topic, fit = reading.topic, partial(_fitness, reading.topic, roles)
    fitting = [field for field in reading.fields_read() if any(reading.fitness(field, role) >= FIT for role in roles)]
    # A text that gives a real field its role is that field's label.
    spoken_for = {caption.text.strip() for field in fitting for caption in wordings(reading.captions.of(field))}
    placed = short_texts(within)
    texts = {text for text, _ in placed} - spoken_for
    needs_anchors = set(topic.anchors) <= set(roles)
    cues, least = topic.vocabulary.cues, 2 * FIT if needs_anchors else 1.5 * FIT
    labels = {text for text in texts if cues(text) and _is_label(text, fit(text), least)}
    anchors = [one for one in fitting if any(reading.fitness(one, role) >= 2 * FIT for role in topic.anchors)]
    # On a page that only might be on the subject, a stray "to" or "start" is not worth a search.
    if needs_anchors and not (is_likely or anchors or _name_both_anchors(topic, labels)):
        return {}
    dates = {text for text in texts if shows_date(text) and _is_label(text, fit(text, is_a_date=True), 2 * FIT, 10)}
    regions = [within]
    if needs_anchors:
        seeds = holders_of(labels, placed) or holders_of(dates, placed)[:_MOST_DATES]
        regions = regions_around(seeds + [field.element for field in anchors])
    widgets = find_widgets(regions, reading.controls, labels | dates, cache(partial(_is_name, fit)), needs_anchors)
    # Judging the page again is not worth it for a lone widget, or for the dates of a list of news.
    has_places = len(widgets) > 1 and not dates.issuperset(widgets.values())
    return widgets if has_places or fitting or not needs_anchors else {}


def _name_both_anchors(topic: Topic, labels: set[str]) -> bool:
    fits = [text_fitness(topic, topic.vocabulary.cues(label)) for label in labels]
    return all(any(fit[role] >= 2 * FIT for fit in fits) for role in topic.anchors)


def _fitness(topic: Topic, roles: list[str], text: str, is_a_date: bool = False) -> float:
    """For the best of `roles`; none if it fits another role far better."""
    cues = topic.vocabulary.cues(text)
    if cues.isdisjoint(topic.role_words) and not is_a_date:
        return 0.0
    fits = text_fitness(topic, cues | {"type_date"} if is_a_date else cues)
    wanted = max(fits[role] for role in roles)
    return wanted if wanted >= max(fits.values()) - FIT else 0.0


def _is_label(text: str, fitness: float, least: float, most_words: int = 4) -> bool:
    """The less plain a text's meaning, the shorter it must be."""
    if fitness >= PLAIN:
        return len(words_in(text)) <= most_words + 2
    return fitness >= least and len(words_in(text)) <= most_words and len(text.split()) <= most_words // 2


def _is_name(fit: Callable[[str], float], name: str, can_be_clicked: bool) -> bool:
    return fit(name) >= (2 * FIT if can_be_clicked else PLAIN)
