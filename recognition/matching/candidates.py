"""The ways to group a page's fields around each pair of anchors, with their roles. The scorer chooses among them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lxml.etree import _Element as Element

from recognition.forms.controls import CHOICES, Control
from recognition.forms.groups import MAX_FIELDS, Group, distance, find_groups, group_of, is_hidden, wraps_the_page
from recognition.matching.anchors import REACH, Roles, find_anchors, is_plain_pair
from recognition.matching.fitness import CLEAR, FIT, PLAIN, STRONG, FieldReading

MAX_CANDIDATES = 60
_LONG_FORM = 8  # fields besides those of a section


@dataclass(frozen=True)
class Candidate:
    """A group of fields that may be the topic's form."""

    group: Group
    roles: Roles
    reading: FieldReading

    @property
    def anchors(self) -> list[Control]:
        return [self.roles[role] for role in self.reading.topic.anchors if role in self.roles]

    def core(self) -> Element:
        """Return the smallest element around its anchors."""
        return self.reading.controls.common_parent(self.anchors) if len(self.anchors) > 1 else self.group.root

    def count_clear_anchors(self) -> int:
        roles = self.roles.keys() & self.reading.topic.anchors
        return sum(self.reading.fitness(self.roles[role], role) >= CLEAR for role in roles)


def any_groups(reading: FieldReading) -> list[Candidate]:
    """Return every group of controls, for a topic or a method that has no anchors."""
    return [Candidate(group, _roles_in(reading, group, {}), reading) for group in find_groups(reading.controls)]


def candidates(reading: FieldReading, with_care: bool = True) -> list[list[Candidate]]:
    """Return the groupings of each form that the page may have, in the page's order."""
    if not reading.topic.anchors:
        return [[candidate] for candidate in any_groups(reading)[:MAX_CANDIDATES]]
    anchored = find_anchors(reading, with_care)[:MAX_CANDIDATES]
    paired = {field for anchors in anchored if is_plain_pair(reading, anchors) for field in anchors.values()}
    found: list[list[Candidate]] = []
    used: set[Control] = set()
    for anchors in anchored:
        own = list(anchors.values())
        # A lone anchor may turn out to be a part of a pair's form, such as the province before a city.
        if paired.issuperset(own) or used.isdisjoint(own):
            groups = _groupings(reading, own, paired.difference(own))
            groupings = [Candidate(group, _roles_in(reading, group, anchors), reading) for group in groups]
            if worth_scoring := list(filter(_is_more_than_a_field, groupings)):
                found.append(worth_scoring)
            used.update(*(group.fields for group in groups))
    return sorted(found, key=lambda groupings: groupings[0].group.fields[0].place)


def _is_more_than_a_field(candidate: Candidate) -> bool:
    return len(candidate.roles) > 1 or any(map(candidate.reading.names_subject, candidate.group.buttons[:1]))


def _groupings(reading: FieldReading, anchors: list[Control], foreign: set[Control]) -> list[Group]:
    """Return the box that the markup makes a form of, and the other groups that could be the form.

    Not just any part of that box is proposed, since a form would then be rid of the fields that speak against it.
    """
    controls = reading.controls
    boxes = list(_boxes_around(reading, anchors, foreign))
    if not boxes:
        return [group_of(controls, controls.common_parent(anchors), _run_from(reading, anchors, foreign))]
    own = _group_in(reading, _own_box(reading, boxes, anchors[0].form))
    others = {box: [field for field in controls.under(box) if field not in anchors] for box in boxes}
    dated = next((_group_in(reading, box) for box in boxes if reading.has_third_role(others[box])), None)
    if dated and len(dated.fields) <= len(own.fields):
        return [dated, own] if _is_a_section(dated, own) else [own]
    run = _run_from(reading, own.fields, foreign)
    wider = [dated, group_of(controls, None, run) if run != own.fields else None]
    return [*filter(None, wider), own]


def _group_in(reading: FieldReading, box: Element) -> Group:
    return group_of(reading.controls, box if box.tag == "form" else None, reading.controls.under(box))


def _is_a_section(part: Group, whole: Group) -> bool:
    """One <form> may hold a tab for each kind of search, or a search and the later steps of a booking."""
    rest = [field for field in whole.fields if field not in part.fields and field.kind not in CHOICES]
    on_other_tabs = [field for field in rest if is_hidden(field.element) or is_hidden(part.root)]
    return len(on_other_tabs) > 1 or (bool(part.buttons) and len(rest) >= _LONG_FORM)


def _boxes_around(reading: FieldReading, anchors: list[Control], foreign: set[Control]) -> Iterator[Element]:
    """Yield the elements around the anchors, from the inside out, until one brings in another form's fields."""
    controls, form = reading.controls, anchors[0].form
    inner = controls.common_parent(anchors)
    for box in (inner, *inner.iterancestors()):
        span = controls.spans[box]
        if len(span) > MAX_FIELDS or any(field.place in span for field in foreign):
            return
        added = [field for field in controls.under(box) if field.place not in controls.spans[inner]]
        strays = [field for field in added if field.form is not form and not reading.has_third_role([field])]
        if strays or any(field.kind == "password" for field in added):
            return
        if added or box is inner or box is form:
            yield box
        inner = box


def _own_box(reading: FieldReading, boxes: list[Element], form: Element | None) -> Element:
    """Return the last of the boxes that the <form> bounds or, where none does, that adds to an unfinished form."""
    controls = reading.controls
    is_bounded = form is not None and not wraps_the_page(form)
    for inner, box in pairwise(boxes):
        added = [field for field in controls.under(box) if field.place not in controls.spans[inner]]
        if is_bounded:
            belongs = inner is not form and all(field.form is form for field in added)
        else:
            belongs = _continues(reading, _group_in(reading, inner), added, is_whole_page=box.tag == "body")
        if not belongs:
            return inner
    return boxes[-1]


def _continues(reading: FieldReading, group: Group, added: list[Control], is_whole_page: bool) -> bool:
    is_finished = group.buttons and reading.has_third_role(group.fields)
    if is_finished or not any(field.kind in CHOICES or reading.has_any_role(field) for field in added):
        return False
    last = group.fields[-1]
    gap = next((distance(last.element, field.element) for field in added if field.place > last.place), 0)
    return 0 < gap <= 6 if is_whole_page else gap <= 10


def _run_from(reading: FieldReading, start: list[Control], foreign: set[Control]) -> list[Control]:
    """Return these fields with those that follow them closely and have a role, for markup that boxes no form."""
    fields = reading.controls.fields
    run = fields[min(field.place for field in start) : max(field.place for field in start) + 1]
    for field in fields[run[-1].place + 1 : run[-1].place + 3 + REACH]:
        if field.form is not run[0].form or distance(run[-1].element, field.element) > 12:
            break
        if field in foreign:
            if len(run) > 2:
                break
            continue  # tabs for single and return journeys may each have their anchors, and share what follows
        # One stray field, such as a coupon's, does not part the anchors from their date.
        precedes_date = reading.has_third_role(fields[field.place + 1 : field.place + 2])
        is_bridged = precedes_date and len(start) > 1 and not reading.has_third_role(run)
        if not (field.kind in CHOICES or reading.has_any_role(field) or is_bridged):
            break
        run.append(field)
    return run


def _roles_in(reading: FieldReading, group: Group, anchors: Roles) -> Roles:
    """Give each role but the anchors' to the fittest free field; of equals, to the first."""
    free = [field for field in group.fields[:MAX_FIELDS] if field not in anchors.values()]
    roles = {role: _chief_field(reading, anchor, role, free) for role, anchor in anchors.items()}
    for role in reading.topic.roles:
        if anchors and role in reading.topic.anchors:
            continue
        free = [field for field in group.fields[:MAX_FIELDS] if field not in roles.values()]
        fits = {field: reading.fitness(field, role) for field in free}
        worth = {field: min(fits[field], 1) - 0.04 * place for place, field in enumerate(free) if fits[field] >= FIT}
        if worth:
            roles[role] = _first_of_lists(max(worth, key=worth.__getitem__), list(worth))
    return {role: roles[role] for role in reading.topic.roles if role in roles}


def _chief_field(reading: FieldReading, anchor: Control, role: str, free: list[Control]) -> Control:
    """Return the field that a visitor would name among neighbours that all fit the role.

    These may be a province and a city, a route and a stop, or a field and its pop-up.
    """
    slack = 0.1 if anchor.kind == "select" else 0  # lists fit by their options too
    least = {anchor.kind: max(min(reading.fitness(anchor, role), 1) - slack, FIT)}
    alike = {field.place: field for field in free if reading.fitness(field, role) >= least.get(field.kind, STRONG)}
    run = [anchor]
    for step in (-1, 1):
        field = anchor
        while field.place + step in alike:
            field = alike[field.place + step]
            run.append(field)

    def rank(field: Control) -> tuple[bool, bool, bool, int]:
        is_named = reading.text_fitness(reading.label(field, role))[role] >= PLAIN
        return is_hidden(field.element), not is_named, field.kind != "text", field.place

    return min(run, key=rank) if len(run) > 1 else anchor


def _first_of_lists(field: Control, fitting: list[Control]) -> Control:
    """A date in two or three lists is known by the first."""
    for earlier in reversed(fitting):
        are_lists = earlier.kind == field.kind == "select"
        if are_lists and earlier.place == field.place - 1 and distance(earlier.element, field.element) <= 4:
            field = earlier
    return field
