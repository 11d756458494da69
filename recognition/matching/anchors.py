"""The pairs of fields, such as an origin and a destination, around which a topic's forms are cut out of a page."""

from collections.abc import Iterator
from itertools import islice, pairwise

from recognition.forms.controls import CHOICES, WIDGET, Control
from recognition.forms.groups import distance, wraps_the_page
from recognition.forms.surroundings import has_swap
from recognition.matching.fitness import CLEAR, FIT, STRONG, FieldReading, text_fitness
from recognition.topics.topic import Topic

REACH = 6  # fields from one anchor to the other
_UNUSED_KINDS = CHOICES | {"password", "email", "textarea", "file", "tel", "url", "range"}
Roles = dict[str, Control]


def find_anchors(reading: FieldReading, with_care: bool) -> list[Roles]:
    """Return the best pairs of fields for the two anchor roles, then the fields that fit one and found no partner."""
    fields = _fields_worth_reading(reading, with_care)
    chosen: list[Roles] = []
    used: set[int] = set()
    for _, roles in sorted(_proposals(reading, fields), key=lambda proposal: -proposal[0]):
        places = [field.place for field in roles.values()]
        if used.isdisjoint(span := range(min(places), max(places) + 1)):
            chosen.append(roles)
            used.update(span)
    return chosen


def _proposals(reading: FieldReading, fields: list[Control]) -> Iterator[tuple[float, Roles]]:
    """Yield each with its worth. A pair that is named comes before one that is implied, and that before one field."""
    first, second = reading.topic.anchors
    for place, one in enumerate(fields):
        if reading.fitness(one, first) < FIT:
            continue
        for steps, other in enumerate(fields[max(place - 2, 0) : place + REACH + 1], -min(place, 2)):
            if other is not one and reading.fitness(other, second) >= FIT:
                apart, is_split = distance(one.element, other.element), one.form is not other.form
                cost = 0.06 * abs(steps) + 0.01 * min(apart, 30) + 0.4 * (steps < 0) + 0.3 * is_split
                farthest = 8 if is_split else 10 if WIDGET in (one.kind, other.kind) else apart
                if apart <= farthest:
                    yield sum(_fits(reading, one, other)) - cost, {first: one, second: other}
    for one, other in pairwise(fields):
        if _is_implied_pair(reading, one, other):
            yield sum(_fits(reading, one, other)) - 5, {first: one, second: other}
    for role in (first, second):
        yield from ((fit - 10, {role: field}) for field in fields if (fit := reading.fitness(field, role)) >= CLEAR)


def _fits(reading: FieldReading, one: Control, other: Control) -> tuple[float, float]:
    first, second = reading.topic.anchors
    return reading.fitness(one, first), reading.fitness(other, second)


def _is_implied_pair(reading: FieldReading, one: Control, other: Control) -> bool:
    """Like fields side by side, that nothing speaks against: an anchor, a date or a swap button vouches for them."""
    first, second = _fits(reading, one, other)
    are_alike = one.kind == other.kind and one.form is other.form and other.place == one.place + 1
    if not (are_alike and 0 <= min(first, second) < FIT) or distance(one.element, other.element) > 10:
        return False
    if reading.has_third_role([one, other]):
        return False
    # A field that is filled in shows its place instead of its label.
    is_filled = [bool(field.element.get("value", "").strip()) for field in (one, other)]
    if first >= STRONG or (is_filled[0] and second >= CLEAR):
        return True
    if not reading.has_third_role(reading.controls.fields[other.place + 1 : other.place + 2]):
        return False
    one_is_named = first >= CLEAR or second >= STRONG
    share_a_label = reading.label(one) == reading.label(other)
    return one_is_named or all(is_filled) or share_a_label or has_swap(one, other, reading.controls)


def is_plain_pair(reading: FieldReading, roles: Roles) -> bool:
    """Return whether the anchors surely start a form, unlike, say, the filters inside two drop-down lists."""
    if len(roles) < 2:
        return False
    one, other = roles.values()
    if one.place > other.place or min(_fits(reading, one, other)) < CLEAR:
        return False
    # After "From" and "To", "Departure" and "Arrival" are days.
    earlier = [field for field in reading.controls.fields[max(one.place - 2, 0) : one.place] if field.form is one.form]
    return not (reading.has_third_role([one]) and len(earlier) == 2 and min(_fits(reading, *earlier)) >= CLEAR)


def _fields_worth_reading(reading: FieldReading, with_care: bool) -> list[Control]:
    """Reading captions is the dearest step. Without care, what says that it is something else is taken at its word."""
    fields = [field for field in reading.controls.fields if field.kind not in _UNUSED_KINDS and not _counts(field)]
    in_company = _in_company(fields)
    if with_care:
        # A station's own timetable search asks for nothing but the destination.
        places = {button.place - 1 for button in reading.subject_buttons} | {field.place for field in in_company}
        return [field for field in fields if field.place in places]
    if not in_company:
        return []
    private = {field.form for field in reading.controls.fields if field.kind in ("password", "textarea")}
    private &= {field.form for field in in_company}
    private = {form for form in private if form is not None and not wraps_the_page(form)}
    public = (field for field in in_company if field.form not in private)
    return _in_company([field for field in public if not _is_named_otherwise(field, reading.topic)])


def _counts(field: Control) -> bool:
    """Return whether it is a list of bare numbers, such as days or quantities."""
    if field.kind != "select":
        return False
    options = [(option.text or "").strip() for option in islice(field.element.iter("option"), 1, 4)]
    return len(options) == 3 and all(map(str.isdigit, options))


def _is_named_otherwise(field: Control, topic: Topic) -> bool:
    element, cues = field.element, topic.vocabulary.cues
    name = element.get("name") or element.get("id", "")
    fits = text_fitness(topic, cues(name[-80:].rpartition("$")[2]) | cues(element.get("placeholder", "")[:90]))
    return max(fits.values()) < FIT and max([fits[role] for role in topic.anchors]) < 0


def _in_company(fields: list[Control]) -> list[Control]:
    """Return those that have another close by. A search box or a login has no two fields that could be anchors."""
    kept: dict[Control, None] = {}
    for one, other in pairwise(fields):
        shares_a_form = one.form is other.form and one.form is not None
        if shares_a_form or distance(one.element, other.element) <= (30 if one.form is other.form else 6):
            kept[one] = kept[other] = None
    return list(kept)
