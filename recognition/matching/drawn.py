"""When a page is worth searching for fields drawn with <div> or <a>, and which of them may be a topic's."""

from functools import lru_cache, partial
from itertools import chain, islice

from lxml.etree import _Element as Element

from recognition.forms.controls import Control
from recognition.forms.texts import leads_away, texts_before
from recognition.forms.widgets import find_widgets, links_before, regions_around, short_texts
from recognition.matching.fitness import CLEAR, CONTROLS_READ, FIT, PLAIN, FieldReading, text_fitness
from recognition.text.dates import shows_date
from recognition.text.words import words_in
from recognition.topics.topic import Topic

_MOST_DATES = 3  # a form whose places show only their values is found by its date; more are a list of news
_LONGEST_DATE = 30


def buttons_suggest_widgets(reading: FieldReading) -> bool:
    """Return whether one of the first buttons or radio buttons names the subject, or searches by a date."""
    radios = [field for field in reading.controls.fields if field.kind == "radio"][:CONTROLS_READ]
    if reading.subject_buttons or any(map(reading.names_subject, radios)):
        return True
    searching = (one for one in reading.controls.buttons[:CONTROLS_READ] if "search" in reading.button_cues(one))
    return any(_follows_a_date(button, reading) for button in searching)


def _follows_a_date(button: Control, reading: FieldReading) -> bool:
    """An ordinary search button follows the box that is typed in, not a drawn date or a picker."""
    earlier = [field.element for field in reading.controls.fields[max(button.place - 1, 0) : button.place]]
    if any("readonly" in field.attrib for field in earlier):
        return True
    pieces = islice(texts_before(button.element, button.form, earlier), 6)
    texts = (text for text, holder in pieces if len(text) < _LONGEST_DATE and not leads_away(holder))
    return any(shows_date(text) or "date" in reading.topic.vocabulary.cues(text) for text in texts)


def widgets_for(reading: FieldReading, roles: list[str], within: Element, is_likely: bool = True) -> dict[Element, str]:
    """Return the widgets that may have one of the roles, each with its label."""
    topic, wanted, controls = reading.topic, tuple(roles), reading.controls
    fitting = [field for field in reading.fields_read() if any(reading.fitness(field, role) >= FIT for role in roles)]
    needs_anchors = set(roles).issuperset(topic.anchors)
    dated = _date_fields(reading) if needs_anchors else []
    links = {link: texts for field in dated for link, texts in links_before(field).items()}
    holders = short_texts(within)
    texts = set(holders).union(*links.values()).difference(*(_labels_of(field, reading) for field in fitting))
    labels = {text for text in texts if _is_label(topic, wanted, text)}
    is_name, is_date = partial(_is_name, topic, wanted), partial(_is_shown_date, topic, wanted)
    if not needs_anchors:
        return find_widgets([within], controls, labels.union(filter(is_date, texts)), is_name, ())
    anchors = [one.element for one in fitting if any(reading.fitness(one, role) >= CLEAR for role in topic.anchors)]
    named = {role for label in labels for role, fit in reading.text_fitness(label).items() if fit >= CLEAR}
    is_hinted = bool(anchors) or named.issuperset(topic.anchors)
    # A stray "to" or a date is worth a search only on a page of the subject, with something to press or to fill in.
    if not (is_hinted or (is_likely and (dated or _can_search(reading, texts)))):
        return {}
    dates = set(filter(is_date, texts))
    may_have_a_date = 0 < len(dates) <= _MOST_DATES or topic.third_role in named or dated
    if not (is_hinted or may_have_a_date or named.intersection(topic.anchors)):
        return {}
    seeds = [one for text in holders if text in labels for one in holders[text]]
    seeds = seeds or [holders[text][0] for text in holders if text in dates][:_MOST_DATES]
    widgets = find_widgets(regions_around(seeds + dated + anchors), controls, labels | dates, is_name, links)
    # Judging the page again is not worth it for a lone widget, or for the dates of a list of news.
    has_places = len(widgets) > 1 and not dates.issuperset(widgets.values())
    return widgets if has_places or fitting else {}


def _can_search(reading: FieldReading, texts: set[str]) -> bool:
    buttons = map(reading.button_cues, reading.controls.buttons[:CONTROLS_READ])
    return any("search" in cues for cues in chain(buttons, map(reading.topic.vocabulary.cues, texts)))


def _labels_of(field: Control, reading: FieldReading) -> set[str]:
    """Return the texts that give a real field its role. Others near it may be a drawn field's."""
    roles = [role for role in reading.topic.roles if reading.fitness(field, role) >= FIT]
    texts = (caption.text.strip() for caption in reading.captions.of(field) if caption.trust > CLEAR)
    return {text for text in texts if any(reading.text_fitness(text)[role] > 0 for role in roles)}


def _date_fields(reading: FieldReading) -> list[Element]:
    """Return the first real fields that have the role after the anchors'."""
    typed = (field for field in reading.controls.fields[:CONTROLS_READ] if field.kind in ("text", "date"))
    return [field.element for field in typed if reading.has_third_role([field])][:_MOST_DATES]


@lru_cache(maxsize=10_000)  # the pages of a site share most of their short texts
def _is_label(topic: Topic, roles: tuple[str, ...], text: str) -> bool:
    if not (fitness := _fitness(topic, roles, topic.vocabulary.cues(text))):
        return False
    return _is_short(text, fitness, CLEAR if set(roles).issuperset(topic.anchors) else 1.5 * FIT, most_words=4)


@lru_cache(maxsize=10_000)
def _is_shown_date(topic: Topic, roles: tuple[str, ...], text: str) -> bool:
    """Return whether the text could be the date that a field with one of the roles shows."""
    if not shows_date(text):
        return False
    return _is_short(text, _fitness(topic, roles, topic.vocabulary.cues(text) | {"type_date"}), CLEAR, most_words=10)


@lru_cache(maxsize=10_000)
def _is_name(topic: Topic, roles: tuple[str, ...], name: str, can_be_clicked: bool) -> bool:
    return _fitness(topic, roles, topic.vocabulary.cues(name)) >= (CLEAR if can_be_clicked else PLAIN)


def _fitness(topic: Topic, roles: tuple[str, ...], cues: frozenset[str]) -> float:
    """Return the fitness for the best of `roles`, or none if the cues fit another role far better."""
    if cues.isdisjoint(topic.role_words):
        return 0.0
    fits = text_fitness(topic, cues)
    wanted = max(fits[role] for role in roles)
    return wanted if wanted >= max(fits.values()) - FIT else 0.0


def _is_short(text: str, fitness: float, least: float, most_words: int) -> bool:
    """The less plain a label's meaning, the shorter it must be."""
    if fitness >= PLAIN:
        return len(words_in(text)) <= most_words + 2
    return fitness >= least and len(words_in(text)) <= most_words and len(text.split()) <= most_words // 2
