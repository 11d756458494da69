"""Which fields could be anchors. Reading captions is the dearest step, and most pages need none of it."""

from itertools import islice, pairwise

from recognition.forms.controls import CHOICES, Control
from recognition.forms.groups import distance, wraps_the_page
from recognition.matching.reading import FIT, Reading, text_fitness
from recognition.topics.topic import Topic

_UNUSED_KINDS = CHOICES | {"password", "email", "textarea", "file", "tel", "url", "range"}
_BUTTONS_READ = 30


def fields_to_read(reading: Reading, with_care: bool) -> list[Control]:
    """Without care, a field or form that says it is something else is taken at its word."""
    fields = [field for field in reading.controls.fields if field.kind not in _UNUSED_KINDS and not _counts(field)]
    in_company = _in_company(fields)
    if with_care:
        # A station's own timetable search asks for nothing but the destination.
        buttons = reading.controls.buttons[:_BUTTONS_READ]
        before_subject = {button.place - 1 for button in buttons if reading.names_subject(button)}
        places = before_subject | {field.place for field in in_company}
        return [field for field in fields if field.place in places]
    if not in_company:
        return []
    unrefused = _outside_letters(in_company, reading.controls.fields)
    return _in_company([field for field in unrefused if not _is_named_otherwise(field, reading.topic)])


def _counts(field: Control) -> bool:
    """Whether it is a list of bare numbers, such as days or quantities."""
    if field.kind != "select":
        return False
    options = [(option.text or "").strip() for option in islice(field.element.iter("option"), 1, 4)]
    return len(options) == 3 and all(map(str.isdigit, options))


def _outside_letters(fields: list[Control], all_fields: list[Control]) -> list[Control]:
    """Those in no form that takes a message or a password."""
    forms = {field.form for field in all_fields if field.kind in ("password", "textarea")}
    forms &= {field.form for field in fields}
    letters = {form for form in forms if form is not None and not wraps_the_page(form)}
    return [field for field in fields if field.form not in letters]


def _is_named_otherwise(field: Control, topic: Topic) -> bool:
    element, cues = field.element, topic.vocabulary.cues
    name = element.get("name") or element.get("id", "")
    fits = text_fitness(topic, cues(name[-80:].rpartition("$")[2]) | cues(element.get("placeholder", "")[:90]))
    return max(fits.values()) < FIT and max([fits[role] for role in topic.anchors]) < 0


def _in_company(fields: list[Control]) -> list[Control]:
    """A search box or a login has no two fields that could be anchors."""
    kept: dict[Control, None] = {}
    for one, other in pairwise(fields):
        shares_a_form = one.form is other.form and one.form is not None
        if shares_a_form or distance(one.element, other.element) <= (30 if one.form is other.form else 6):
            kept[one] = kept[other] = None
    return list(kept)
