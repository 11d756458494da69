"""The date format of a field, and dates that are split over several fields."""

import re
from collections.abc import Callable, Iterator

from lxml.etree import _Element as Element

from recognition.forms.controls import CHOICES, Control
from recognition.forms.date_formats import DateFormat, from_examples, from_hint, from_pattern, from_picker
from recognition.forms.groups import distance
from recognition.forms.values import kind_of, options_of
from recognition.page import Page
from recognition.scripts import Scripts, scripts_of
from recognition.text.dates import part_named
from recognition.text.words import plain

YEAR, MONTH, DAY, YEAR_MONTH = "year", "month", "day", "year_month"
DATE_PARTS = (YEAR, MONTH, DAY, YEAR_MONTH)
_LONGEST = 300  # characters read of an attribute
_NATIVE = {"date": "YYYY-MM-DD", "datetime-local": "YYYY-MM-DDTHH:mm", "month": "YYYY-MM"}
_FORMAT_OPTION = re.compile(r"""\b(dateFmt|dateFormat|format)['"]?\s*[:,]\s*['"]([^'"]{5,30})['"]""")
_TWIN_FORMAT = re.compile(r"""alt(?:FieldDate)?Format['"]?\s*:\s*['"]([^'"]{5,30})['"]""")
_is_localised = re.compile(r"setDefaults|regional|language|locale").search
_has_iso_default = re.compile(r"wdate|laydate|flatpickr", re.IGNORECASE).search
_SMALL_NUMBER = re.compile(r"(\d{1,4})(?!\d)\D{0,8}")
_has_year = re.compile(r"(?<!\d)20\d\d(?:[01]\d)?(?!\d)|^[^\W\d]{3,9}[ '-]{1,2}\d\d$").search
_ORDERS = [(YEAR, MONTH, DAY), (DAY, MONTH, YEAR), (MONTH, DAY, YEAR)]
_ORDERS_OF_TWO = [(YEAR_MONTH, DAY), (DAY, YEAR_MONTH), (MONTH, DAY), (DAY, MONTH)]


def date_format_of(page: Page, element: Element, nearby: list[str], is_date: bool) -> DateFormat | None:
    """Return the format in which the field is sent, by its type, picker, hint, value or pattern, in that order.

    `nearby` is the text around it. `is_date` says that its words name a date. Only then does weak evidence count.
    """
    kind, scripts = kind_of(element), scripts_of(page)
    is_month_first = page.root.get("lang", "").lower().replace("_", "-") in ("en-us", "en-ph")
    if kind in _NATIVE:
        return DateFormat(_NATIVE[kind])
    if kind == "select":
        return from_examples([value[:_LONGEST] for value, _ in options_of(element, 31)], is_month_first)
    if kind == "hidden":
        # flatpickr hides the field that it was given, and shows a new one.
        declared = "flatpickr" in element.get("class", "") and _declared_format(element, scripts.about(element))
        return declared or from_examples([element.get("value", "")[:_LONGEST]], is_month_first)
    if kind not in ("text", "search", "tel", "widget"):
        return None
    texts = [element.get(name, "")[:_LONGEST] for name in ("value", "placeholder", "title", "aria-label")]
    texts.append((element.tail or "")[:40])
    code = [text[:_LONGEST] for text in element.values()] + scripts.about(element)
    found = _declared_format(element, code) or next(filter(None, map(from_hint, texts + nearby)), None)
    found = found or from_examples(texts, is_month_first)
    if found or not is_date:
        return found or _default_of_picker(code, scripts)
    pattern = element.get("pattern", "")[:_LONGEST]
    return from_pattern(pattern, is_month_first) or _only_format(scripts) or _default_of_picker(code, scripts)


def twin_format(code: list[str]) -> str | None:
    """Return the format in which a picker with this code writes into its `altField`."""
    written = _TWIN_FORMAT.findall(" ".join(code)) or [one for _, one in _FORMAT_OPTION.findall(" ".join(code))]
    found = from_picker(written[0], "dateFormat") if written else None
    return found.pattern if found else None


def _declared_format(element: Element, code: list[str]) -> DateFormat | None:
    parent = element.getparent()
    attributes = [*element.items(), *(parent.items() if parent is not None else ())]
    # Where a picker shows one format and sends another, the latter is its value-format.
    attributes.sort(key=lambda attribute: "value" not in attribute[0])
    options = [("format", text[:30]) for name, text in attributes if name.endswith(("format", "fmt"))]
    options += [option for piece in code for option in _FORMAT_OPTION.findall(piece)]
    return next(filter(None, (from_picker(written, option) for option, written in options)), None)


def _only_format(scripts: Scripts) -> DateFormat | None:
    """A page that gives all its pickers one format may pick their fields in ways that are not followed here."""
    formats = {from_picker(written, option) for option, written in set(_FORMAT_OPTION.findall(scripts.text))} - {None}
    return formats.pop() if len(formats) == 1 else None


def _default_of_picker(code: list[str], scripts: Scripts) -> DateFormat | None:
    if any(_FORMAT_OPTION.search(piece) for piece in code):
        return None  # it is given the format of something else, such as a time
    if any(map(_has_iso_default, code)):
        return DateFormat(_NATIVE["date"])
    if any(piece.startswith(").datepicker(") for piece in code) and not _is_localised(scripts.text):
        return DateFormat("MM/DD/YYYY", is_guessed=True)  # unless a file of translations changes it
    return None


def split_dates(fields: list[Control], label_of: Callable[[Control], str]) -> Iterator[dict[Control, str]]:
    """Yield each run of neighbouring fields that hold one date, with the part that each holds."""
    parts = [_part_of(field, label_of(field)) for field in fields]
    start = 0
    while start < len(fields) - 1:
        order = next((order for order in (*_ORDERS, *_ORDERS_OF_TWO) if _fits(order, parts, fields, start)), ())
        if order:
            yield dict(zip(fields[start:], order, strict=False))
        start += len(order) or 1


def _fits(order: tuple[str, ...], parts: list[str | None], fields: list[Control], start: int) -> bool:
    run = fields[start : start + len(order)]
    if len(run) < len(order) or distance(run[0].element, run[-1].element) > 8:
        return False
    found = parts[start : start + len(order)]
    if len(order) == 3 and found[1] is None and run[1].kind == "select":
        found[1] = order[1]  # a list between the other two parts, even if it is short or empty
    return tuple(found) == order


def _part_of(field: Control, label: str) -> str | None:
    element = field.element
    if field.kind in CHOICES or field.kind == "date":
        return None
    if field.kind == "select" and (part := _part_listed(options_of(element, 130))):
        return part
    for text in ((element.tail or "").strip()[:1], element.get("placeholder", ""), label):
        is_one_letter = text.isascii() and len(plain(text[:20])) < 2
        if not is_one_letter and (part := part_named(text[:20])):
            return part
    words = plain((element.get("name") or element.get("id", ""))[-40:]).split()
    return part_named(words[-1]) if words else None


def _part_listed(options: list[list[str]]) -> str | None:
    labels = [label[:40] for value, label in options if value]
    numbers = [int(found[1]) for label in labels if (found := _SMALL_NUMBER.fullmatch(label))]
    if numbers and len(numbers) >= len(labels) - 1:
        if all(1900 < number < 2200 for number in numbers):
            return YEAR
        if 28 <= numbers[-1] <= 31 and numbers[0] == 1 and len(numbers) >= 28:
            return DAY
        return MONTH if numbers == list(range(1, 13)) else None
    if labels and all(map(_has_year, labels[1:] or labels)) and not from_examples(labels, False):
        return YEAR_MONTH
    return MONTH if len(labels) in (12, 13) and not any(map(str.isdigit, "".join(labels))) else None


def part_format(element: Element, part: str) -> str | None:
    """Return how a part is typed in. In a list it is looked up instead."""
    options = options_of(element, 2) if element.tag == "select" else []
    if len(options) > 1 or any(label[:1].isdigit() for _, label in options):
        return None
    width = 1 if len(element.get("value", "")) == 1 else 2
    return {YEAR: "YYYY", YEAR_MONTH: "YYYY-MM", MONTH: "M" * width, DAY: "D" * width}[part]
