"""The groups of a page that may be the topic's form, with their fields' roles."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from lxml.etree import _Element as Element

from recognition.forms.controls import CHOICES, WIDGET, Control
from recognition.forms.groups import (
    MAX_FIELDS,
    Group,
    distance,
    find_groups,
    group_of,
    hides,
    is_hidden,
    wraps_the_page,
)
from recognition.forms.surroundings import has_swap
from recognition.forms.widgets import can_be_clicked
from recognition.matching.gate import fields_to_read
from recognition.matching.reading import FIT, Reading

MAX_CANDIDATES = 60
_REACH = 6  # fields from one anchor to the other
_ALONE = 0.5  # the fitness at which an anchor is worth judging without its partner
Roles = dict[str, Control]


@dataclass(frozen=True)
class Candidate:
    group: Group
    roles: Roles
    reading: Reading

    def core(self) -> Element:
        """The smallest element around its anchors."""
        anchors = [self.roles[role] for role in self.reading.topic.anchors if role in self.roles]
        return self.reading.controls.common_parent(anchors) if len(anchors) > 1 else self.group.root

    def count_plain_anchors(self) -> int:
        roles = self.roles.keys() & self.reading.topic.anchors
        return sum(self.reading.fitness(self.roles[role], role) >= _ALONE for role in roles)


def candidates(reading: Reading, with_care: bool = True) -> list[Candidate]:
    if not reading.topic.anchors:
        return any_groups(reading)[:MAX_CANDIDATES]
    anchored = _anchors(reading, fields_to_read(reading, with_care))[:MAX_CANDIDATES]
    # A lone anchor may turn out to be a part of a pair's form, such as the province before a city.
    pairs = {field for roles in anchored if _is_plain_pair(reading, roles) for field in roles.values()}
    found: list[Candidate] = []
    used: set[Control] = set()
    for roles in anchored:
        if _is_plain_pair(reading, roles) or used.isdisjoint(roles.values()):
            group = _group_around(reading, list(roles.values()), pairs - set(roles.values()))
            all_roles = _with_other_roles(reading, group, roles)
            if len(all_roles) > 1 or any(reading.names_subject(button) for button in group.buttons[:1]):
                found.append(Candidate(group, all_roles, reading))
            used.update(group.fields)
    found.sort(key=lambda candidate: candidate.group.fields[0].place)
    return [_with_shared_fields(one, following) for one, following in pairwise(found)] + found[-1:]


def _with_shared_fields(one: Candidate, following: Candidate) -> Candidate:
    """Tabs for single and return journeys may each have their own anchors, and share the fields after them."""
    reading, anchors = one.reading, one.reading.topic.anchors
    has_only_anchors = list(one.roles.values()) == one.group.fields and len(one.roles) == len(anchors)
    if not has_only_anchors or following.group.fields[0].place != one.group.fields[-1].place + 1:
        return one
    copies = [following.roles.get(role) for role in anchors]
    if [copy and reading.label(copy) for copy in copies] != [reading.label(field) for field in one.group.fields]:
        return one
    if following.group.form is not one.group.form or is_hidden(one.core()):
        return one
    shared = [field for field in following.group.fields if field not in copies]
    return Candidate(group_of(reading.controls, None, one.group.fields + shared), following.roles | one.roles, reading)


def any_groups(reading: Reading) -> list[Candidate]:
    return [Candidate(group, _with_other_roles(reading, group, {}), reading) for group in find_groups(reading.controls)]


def _is_plain_pair(reading: Reading, roles: Roles) -> bool:
    """Unlike, say, the filters inside two drop-down lists, which must not cut the form around them in pieces."""
    places = [field.place for field in roles.values()]
    return (
        len(roles) > 1
        and places[0] < places[1]
        and all(reading.fitness(field, role) >= 2 * FIT for role, field in roles.items())
        and not _continues_a_pair(reading, next(iter(roles.values())))
    )


def _continues_a_pair(reading: Reading, field: Control) -> bool:
    """After "From" and "To", "Departure" and "Arrival" are days."""
    if field.place < 2 or not _has_more_roles(reading, [field], []):
        return False
    earlier = zip(reading.controls.fields[field.place - 2 : field.place], reading.topic.anchors, strict=True)
    return all(one.form is field.form and reading.fitness(one, role) >= 2 * FIT for one, role in earlier)


def _anchors(reading: Reading, fields: list[Control]) -> list[Roles]:
    """The best pairs of fields for the two anchor roles, then the fields that fit one and found no partner."""
    if not fields:
        return []
    first, second = reading.topic.anchors
    fits = {role: [reading.fitness(field, role) for field in fields] for role in (first, second)}
    offers = [(worth, {first: one, second: other}) for worth, one, other in _pairs(fields, fits[first], fits[second])]
    offers += [
        (reading.fitness(one, first) + reading.fitness(other, second) - 5, {first: one, second: other})
        for one, other in pairwise(fields)
        if _is_unspoken_pair(reading, one, other)
    ]
    offers += [
        (fit - 10, {role: field})
        for role in fits
        for field, fit in zip(fields, fits[role], strict=True)
        if fit >= _ALONE
    ]
    chosen: list[Roles] = []
    used: set[int] = set()
    for _, roles in sorted(offers, key=lambda offer: -offer[0]):
        places = [field.place for field in roles.values()]
        if used.isdisjoint(span := range(min(places), max(places) + 1)):
            chosen.append(roles)
            used.update(span)
    return chosen


def _is_unspoken_pair(reading: Reading, one: Control, other: Control) -> bool:
    """Like fields side by side, that nothing speaks against: an anchor, a date or a swap button vouches for them."""
    if one.kind != other.kind or one.form is not other.form or other.place > one.place + 1:
        return False
    fits = [reading.fitness(field, role) for field, role in zip((one, other), reading.topic.anchors, strict=True)]
    if min(fits) < 0 or min(fits) >= FIT or distance(one.element, other.element) > 10:
        return False
    third = reading.controls.fields[other.place + 1 : other.place + 2]
    is_dated = _has_more_roles(reading, third, [])
    if fits[0] >= 3 * FIT or (is_dated and (fits[0] >= 2 * FIT or fits[1] >= 3 * FIT)):
        return not any(_has_more_roles(reading, [field], []) for field in (one, other))
    # A field that is filled in shows its place instead of its label.
    filled = [
        field.element.get("value", "").strip() and not _has_more_roles(reading, [field], []) for field in (one, other)
    ]
    if filled[0] and fits[1] >= 2 * FIT:
        return True
    return is_dated and (
        all(filled) or reading.label(one) == reading.label(other) or has_swap(one, other, reading.controls)
    )


def _pairs(fields: list[Control], first: list[float], second: list[float]) -> Iterator[tuple[float, Control, Control]]:
    for i, one in enumerate(fields):
        if first[i] < FIT:
            continue
        for j in range(max(i - 2, 0), min(i + _REACH + 1, len(fields))):
            if j != i and second[j] >= FIT:
                other = fields[j]
                apart = distance(one.element, other.element)
                if one.form is other.form or apart <= 8:
                    cost = (
                        0.06 * abs(j - i) + 0.01 * min(apart, 30) + 0.4 * (j < i) + 0.3 * (one.form is not other.form)
                    )
                    if first[i] >= 2 * FIT and (_is_in_pop_up(one, other) or _is_in_pop_up(other, one)):
                        cost += 0.3
                    # A list of routes fits well, but less well than a plain origin between it and the destination.
                    fit = (
                        min(first[i], first[j - 1])
                        if j > i and other.kind == "select" and first[j - 1] >= 3 * FIT
                        else first[i]
                    )
                    yield fit + second[j] - cost, one, other


def _is_in_pop_up(field: Control, partner: Control) -> bool:
    """Such a field repeats the one that opens it."""
    boxes = islice(field.element.iterancestors(), 3)
    return any(hides(box) and box not in partner.element.iterancestors() for box in boxes)


def _group_around(reading: Reading, anchors: list[Control], foreign: set[Control]) -> Group:
    """Widen from the anchors while that brings in the form's own fields, and none of another form's."""
    controls = reading.controls
    root = controls.common_parent(anchors)
    if not _is_one_form(reading, root, anchors, foreign):
        return group_of(controls, root, _neighbours(reading, anchors, foreign))
    for wider in root.iterancestors():
        if root.tag == "form" and _has_more_roles(reading, controls.under(root), anchors):
            break
        if len(controls.spans[wider]) > len(controls.spans[root]):
            if not _is_one_form(reading, wider, anchors, foreign) or not _adds_to_form(reading, root, wider, anchors):
                break
            root = wider
        elif wider is anchors[0].form and not wraps_the_page(wider):
            root = wider
    fields = controls.under(root)
    if not _has_more_roles(reading, fields, anchors) and len(longer := _neighbours(reading, fields, foreign)) > len(
        fields
    ):
        return group_of(controls, None, longer)
    return group_of(controls, root if root.tag == "form" else None, fields)


def _is_one_form(reading: Reading, root: Element, anchors: list[Control], foreign: set[Control]) -> bool:
    span = reading.controls.spans[root]
    return len(span) <= MAX_FIELDS and not any(field.place in span for field in foreign)


def _adds_to_form(reading: Reading, root: Element, wider: Element, anchors: list[Control]) -> bool:
    controls, form = reading.controls, anchors[0].form
    inner = controls.under(root)
    added = [field for field in controls.under(wider) if field.place not in controls.spans[root]]
    if any(field.kind == "password" for field in added):
        return False
    if root.tag == "form" or any(field.form is not form for field in added):
        strays = [field for field in added if field.kind != WIDGET and _has_more_roles(reading, [field], anchors)]
        return len(strays) == len(added) <= 3
    last = inner[-1].place
    within_reach = [field for field in added if field.kind != WIDGET or _is_close_widget(field, inner[-1])]
    if not _has_more_roles(reading, inner, anchors) and _has_more_roles(reading, within_reach, anchors):
        return True
    if any(_is_other_tab(reading, box, root) for box in wider):
        return False
    if group_of(controls, root, inner).buttons and _has_more_roles(reading, inner, anchors):
        return (
            form is not None and form in (wider, *wider.iterancestors()) and len(added) < 8 and not wraps_the_page(form)
        )
    if form is not None and not wraps_the_page(form):
        return True
    if not any(field.kind in CHOICES or reading.has_any_role(field) for field in added):
        return False
    gap = distance(inner[-1].element, controls.fields[last + 1].element) if added[-1].place > last else 0
    return (wider.tag != "body" and gap <= 10) or gap in range(1, 7)


def _is_other_tab(reading: Reading, box: Element, root: Element) -> bool:
    """One <form> may hold a box for each kind of search, and show one at a time."""
    fields = [field for field in reading.controls.under(box) if field.kind not in CHOICES]
    if len(fields) < 2 or reading.controls.spans[root].start in reading.controls.spans[box]:
        return False
    return hides(box) or any(
        map(hides, takewhile(lambda one: one is not box.getparent(), (root, *root.iterancestors())))
    )


def _is_close_widget(widget: Control, field: Control) -> bool:
    """Any article's date looks like a widget, so one that shows no way to change it must be very near."""
    return distance(widget.element, field.element) <= (24 if can_be_clicked(widget.element) else 14)


def _has_more_roles(reading: Reading, fields: list[Control], anchors: list[Control]) -> bool:
    """Whether one of `fields` fits the topic's first role after the anchors."""
    roles = [role for role in reading.topic.roles if role not in reading.topic.anchors][:1]
    return any(reading.fitness(field, role) >= FIT for field in fields if field not in anchors for role in roles)


def _neighbours(reading: Reading, anchors: list[Control], foreign: set[Control]) -> list[Control]:
    """The fields from the anchors on, while they have a role and are no other form's."""
    fields = reading.controls.fields
    start, stop = min(field.place for field in anchors), max(field.place for field in anchors) + 1
    for field in fields[stop : stop + _REACH]:
        if (
            field in foreign
            or field.form is not anchors[0].form
            or distance(fields[stop - 1].element, field.element) > 12
        ):
            break
        if field.kind not in CHOICES and not reading.has_any_role(field):
            # One stray field, such as a coupon's, does not part the anchors from their date.
            is_incomplete = len(anchors) > 1 and not _has_more_roles(reading, fields[start:stop], [])
            if not (is_incomplete and _has_more_roles(reading, fields[stop + 1 : stop + 2], [])):
                break
        stop += 1
    return fields[start:stop]


def _with_other_roles(reading: Reading, group: Group, anchors: Roles) -> Roles:
    """Each remaining role goes to the fittest free field; of equals, to the first."""
    roles: Roles = {}
    for role, anchor in anchors.items():
        least = max(min(reading.fitness(anchor, role), 1) - 0.1, FIT)
        as_fit = [
            field
            for field in group.fields
            if field not in anchors.values()
            and reading.fitness(field, role) >= least
            and reading.chief_cue(field, role) in reading.cues(anchor)
        ]
        roles[role] = _typed_after(anchor, role, anchors, reading) or _first_of_lists(
            anchor, {field.place: field for field in as_fit}
        )
    if len(roles) == 2:
        roles |= _opener_of_pop_up(reading, roles)
    for role in reading.topic.roles:
        if role in roles or (anchors and role in reading.topic.anchors):
            continue
        free = [field for field in group.fields[:MAX_FIELDS] if field not in roles.values()]
        fits = [(min(reading.fitness(field, role), 1.0) - 0.04 * place, field) for place, field in enumerate(free)]
        fitting = [pair for pair in fits if reading.fitness(pair[1], role) >= FIT]
        if fitting:
            fittest = max(fitting, key=lambda pair: pair[0])[1]
            roles[role] = _first_of_lists(fittest, {field.place: field for _, field in fitting})
    return {role: roles[role] for role in reading.topic.roles if role in roles}


def _opener_of_pop_up(reading: Reading, anchors: Roles) -> Roles:
    """Where each anchor is followed by its own pop-up, the two that stand closest are a pop-up's and an opener."""
    (first, one), (second, other) = anchors.items()
    fields = reading.controls.fields
    if other.place != one.place + 1 or not 0 < one.place < len(fields) - 2:
        return {}
    before, after = fields[one.place - 1], fields[other.place + 1]
    is_doubled = reading.fitness(before, first) >= 2 * FIT and reading.fitness(after, second) >= 2 * FIT
    is_like_the_other = before.kind == other.kind != "select" and before.form is other.form
    return {first: before} if is_doubled and is_like_the_other and not is_hidden(before.element) else {}


def _typed_after(anchor: Control, role: str, anchors: Roles, reading: Reading) -> Control | None:
    """Under one label, a list before a text field only narrows it down: to a province, or to stations."""
    for field in reading.controls.fields[anchor.place + 1 : anchor.place + 2]:
        is_free_text = anchor.kind == "select" and field.kind == "text" and field not in anchors.values()
        if (
            is_free_text
            and reading.fitness(field, role) >= 2 * FIT
            and reading.label(field, role) == reading.label(anchor, role)
        ):
            return field
    return None


def _first_of_lists(field: Control, fitting: dict[int, Control]) -> Control:
    """A date or a place in two or three lists is known by the first."""
    while (earlier := fitting.get(field.place - 1)) and earlier.kind == field.kind == "select":
        if distance(earlier.element, field.element) > 4:
            break
        field = earlier
    return field
