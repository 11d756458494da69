"""Where a field is on its page, and what stays the same about a form from page to page and night to night."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from urllib.parse import unquote

from lxml.etree import _Element as Element

from recognition.forms.controls import Control
from recognition.forms.groups import Group, wraps_the_page
from recognition.words import plain

_GENERATED = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d"
    r"|(?<![a-z0-9])(?=[a-z]*\d)(?:[0-9a-f]{6,}|(?=(?:[a-z]*\d+){2}[a-z]|[a-z0-9]{20})[a-z0-9]{6,})(?![a-z0-9])"
    r"|\d{4,}|(?<=j_id)\w+|(?<=ctl)\d+|(?<=input-)\d+|(?<=select-)\d+|(?<=autogen)\d+|(?<=ext-gen)\d+|:r\w+:"
)
_SESSION_IN_PATH = re.compile(r";.*|\((?:[a-z]\(\w+\))+\)/")
_BEFORE_PATH = re.compile(r"^(?:(?:https?:)?//[^/]*)?[./]*")
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_PLAIN_VALUE = re.compile(r'[^"\x00-\x1f\ufffe\uffff]+')


class Locator:
    """XPaths that also hold in another parser's tree, which a path of positions from the root would not."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._by_tag: dict[str, tuple[dict[Element, int], Counter[tuple[str, str | None]]]] = {}

    def xpath(self, element: Element) -> str:
        tag = str(element.tag) if _PLAIN_TAG.fullmatch(str(element.tag)) else "*"
        if tag not in self._by_tag:
            numbers = {same: number for number, same in enumerate(self._root.iter(tag), 1)}
            self._by_tag[tag] = numbers, Counter((key, same.get(key)) for same in numbers for key in ("id", "name"))
        numbers, uses = self._by_tag[tag]
        for key in ("id", "name"):
            value = element.get(key, "")
            if uses[key, value] == 1 and _PLAIN_VALUE.fullmatch(value):
                return f'//{tag}[@{key}="{value}"]'
        return f"(//{tag})[{numbers[element]}]"


def traits_of(group: Group, roles: Mapping[str, Control], labels: Mapping[Control, str]) -> dict[str, str]:
    traits = {role: _field_trait(field, labels.get(field, "")) for role, field in roles.items()}
    others = {_field_trait(field, "") for field in group.fields if field not in roles.values() and _is_named(field)}
    traits["other fields"] = ", ".join(sorted(others))
    traits["action"] = _action_path(group.form)
    traits["method"] = method_of(group.form) or ""
    return {name: text for name, text in traits.items() if text}


def fingerprint(traits: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(traits, sort_keys=True).encode()).hexdigest()[:16]


def method_of(form: Element | None) -> str | None:
    return None if form is None else "post" if form.get("method", "").strip().lower() == "post" else "get"


def _is_named(field: Control) -> bool:
    """Scripts add nameless helpers to a form as they please, but in a box without a form no field needs a name."""
    return field.kind != "widget" and (field.form is None or bool(field.element.get("name")))


def _field_trait(field: Control, label: str) -> str:
    # ASP.NET puts the names of the page's containers before a $.
    name = _GENERATED.sub("*", field.element.get("name", "").rpartition("$")[2].lower()[:200])
    shown = plain(label).removesuffix(plain(field.element.get("value", ""))) or plain(label)
    return f"{name or ' '.join(shown.split()[:2])[:20]} ({field.kind})".strip()


def _action_path(form: Element | None) -> str:
    """Spelled alike from whichever page it is seen. A form around the whole page posts to that page, wherever it is."""
    action = "" if form is None else unquote(form.get("action", "").strip()[:500]).lower()
    if form is None or action.startswith("javascript:") or wraps_the_page(form):
        return ""
    path = _BEFORE_PATH.sub("", _SESSION_IN_PATH.sub("", re.split("[?#]", action)[0])).rstrip("/")
    return path and "/" + _GENERATED.sub("*", path)
