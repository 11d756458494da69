"""Controls that belong together, whether a <form> holds them, holds the whole page, or is missing."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from lxml.etree import _Element as Element

from recognition.forms.controls import CHOICES, Control, Controls

MAX_FIELDS = 40
# The ids of what a single-page app draws into.
APP_ROOTS = frozenset({"app", "root", "__next", "__nuxt", "app-root", "q-app"})
_HIDING = re.compile(r"display: *none| (?:hide|hidden|none|modal|ng-hide) ", re.IGNORECASE)
_is_menu = re.compile(r"\bnav\b|navigation", re.IGNORECASE).search
_ARTICLES = 60  # paragraphs and links
_LONGEST_STYLE = 600
_FAR = 7  # steps through the tree, from both fields to the parent that they share


@dataclass(frozen=True)
class Group:
    """Fields that may be one form, with their buttons and the element that holds them."""

    root: Element
    fields: list[Control]
    buttons: list[Control]

    @property
    def form(self) -> Element | None:
        return self.fields[0].form


def find_groups(controls: Controls) -> list[Group]:
    """Return each <form>'s fields as a group, and the runs of fields that no <form> bounds."""
    by_form: defaultdict[Element | None, list[Control]] = defaultdict(list)
    for field in controls.fields:
        by_form[field.form].append(field)
    groups = []
    for form, fields in by_form.items():
        if form is not None and not wraps_the_page(form):
            groups.append(group_of(controls, form if controls.under(form) == fields else None, fields))
        else:
            groups += [group_of(controls, None, run) for run in _runs(controls, fields)]
    return sorted(groups, key=lambda group: group.fields[0].place)


def wraps_the_page(form: Element) -> bool:
    """Return whether a form only serves a framework's postbacks, or holds articles and menus besides."""
    if next(islice(form.iter("p", "a"), _ARTICLES - 1, None), None) is not None:
        return True
    return any(one.get("name") in ("__VIEWSTATE", "__viewstate") for one in form.iter("input"))


def is_hidden(box: Element) -> bool:
    """Return whether the element is out of view, as far as markup tells without the style sheets."""
    return any(map(_hides, (box, *islice(box.iterancestors(), 15))))


def _hides(box: Element) -> bool:
    classes = box.get("class", "")[:_LONGEST_STYLE].lower()
    is_closed_tab = "tab-pane" in classes and "active" not in classes
    if is_closed_tab or "hidden" in box.attrib or box.get("aria-hidden") == "true":
        return True
    return bool(_HIDING.search(f"{box.get('style', '')[:_LONGEST_STYLE]} {classes} "))


def is_in_menu(group: Group) -> bool:
    """Return whether the group stands in a menu or a footer."""
    boxes = islice(group.root.iterancestors(), 12)
    return any(box.tag in ("nav", "footer") or _is_menu(box.get("class", "")[:_LONGEST_STYLE]) for box in boxes)


def group_of(controls: Controls, root: Element | None, fields: list[Control]) -> Group:
    """Return the group of these fields. Its default `root` is the smallest box with them and any button close by."""
    start = bisect_left(controls.buttons, fields[0].place, key=lambda button: button.place)
    stop = bisect_right(controls.buttons, fields[-1].place + 1, key=lambda button: button.place)
    near = [button for button in controls.buttons[start:stop][:60] if button.form is fields[0].form]
    if root is None:
        root = controls.common_parent(fields)
        wider = [root, *_wrappers(controls, root)]
        root = next((box for box in wider if any(_is_in(button, box) for button in near)), root)
    return Group(root, fields, [button for button in near if _is_in(button, root) or _is_last(button, fields)])


def _wrappers(controls: Controls, root: Element) -> list[Element]:
    """Return the nearest elements around `root` that add no field."""
    size = len(controls.spans[root])
    return [box for box in list(root.iterancestors())[:3] if len(controls.spans[box]) == size and box.tag != "html"]


def _is_in(button: Control, box: Element) -> bool:
    return box in button.element.iterancestors()


def _is_last(button: Control, fields: list[Control]) -> bool:
    return button.place == fields[-1].place + 1 and distance(fields[-1].element, button.element) <= _FAR


def distance(one: Element, other: Element) -> int:
    """Return the steps through the tree from one element to the other, or 99 if they are far apart."""
    steps = {element: step for step, element in zip(range(1, 16), one.iterancestors(), strict=False)}
    shared = (step + steps[box] for step, box in zip(range(1, 16), other.iterancestors(), strict=False) if box in steps)
    return next(shared, 99)


def _runs(controls: Controls, fields: list[Control]) -> Iterator[list[Control]]:
    """Yield runs of fields, cut where a button ends a box or the next field is far off."""
    after_button = {button.place for button in controls.buttons}
    run = fields[:1]
    for earlier, field in pairwise(fields):
        apart = distance(earlier.element, field.element)
        follows_a_button = field.place in after_button and field.kind not in CHOICES and apart > _FAR - 3
        is_far_off = apart > 2 * _FAR or field.place > earlier.place + 1
        if follows_a_button or is_far_off or len(run) == MAX_FIELDS:
            yield run
            run = []
        run.append(field)
    yield run
