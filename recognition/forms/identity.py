"""Where a field is on its page, and what stays the same about a form from page to page and night to night."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from lxml.etree import _Element as Element

from recognition.forms.controls import Control
from recognition.forms.description import DescribedForm
from recognition.forms.groups import Group, wraps_the_page
from recognition.forms.submission import action_url, posts_back
from recognition.forms.tokens import SpamTraps, is_fresh, is_random_name, is_trap_name, mask_generated
from recognition.forms.values import kind_of
from recognition.page import Page
from recognition.text.words import plain
from recognition.urls import lasting_url, without_noise, without_session

_BEFORE_PATH = re.compile(r"^(?:(?:https?:)?//[^/]*)?[./]*")
_HOST = re.compile(r"(?:https?:)?//(?:[^/@]*@)?([^/]*)")
_ANY_SESSION = "0a" * 16
_is_day = re.compile(r"20\d\d-?[01]\d-?[0-3]\d").match
_is_counted = re.compile(r"0\.\d+|(?:[a-z]\d+){2}").fullmatch  # a random fraction; a flow's step, such as e2s1
_COUNTER = re.compile(r"\d+")
_LONGEST_ID_WITHOUT_NAME = 6  # digits, under a name such as "_" or "r"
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


def traits_of(
    page: Page, group: Group, roles: Mapping[str, Control], labels: Mapping[Control, str], traps: SpamTraps
) -> dict[str, str]:
    """Return the traits that the fingerprint is made of."""
    traits = {role: _field_trait(field, labels.get(field, "")) for role, field in roles.items()}
    others = [field for field in group.fields if field not in roles.values() and _is_named(field)]
    traits["other fields"] = _listed(_field_trait(field, "") for field in others if field not in traps)
    traits["action"] = action_path(page, group.form)
    traits["method"] = method_of(group.form) or ""
    return {name: text for name, text in traits.items() if text}


def sending_traits(page: Page, group: Group, described: DescribedForm, traps: SpamTraps) -> dict[str, str]:
    """Return what else would break a program that calls the form, if it changed.

    These traits hold whatever the topic, and are no part of the fingerprint.
    """
    description, form = described.description, group.form
    is_whole_page = form is not None and wraps_the_page(form)
    # A field without a name is known by its label, but only a role's label is sure not to be some passing text.
    labels = {field: described.role_labels.get(field.element, "") for field in group.fields if field.kind != "widget"}
    fields = [field for field, label in labels.items() if (label or _is_named(field)) and field not in traps]
    hidden = [control["name"] or "" for control in description["controls"] if control["kind"] == "hidden"]
    if is_whole_page:  # the others serve the rest of the page
        hidden = [one.get("name", "") for one in group.root.iter("input") if kind_of(one) == "hidden"]
    traits = {
        "fields": _listed(_field_trait(field, labels[field]) for field in fields) or "none with a name",
        "hidden parameters": _listed(_lasting_name(name) for name in hidden if _is_own_parameter(name)),
        "date format": described.lasting_date_format,
    }
    if description["action"] and not description["posts_back"]:
        action, _, query = lasting_url(description["action"]).partition("?")
        if (host := _host(action)) != _host(page.url or ""):
            traits["action host"] = host
        # A browser replaces the query of a GET form's action, but a script that sends the form may well keep it.
        if not is_whole_page:
            traits["action query"] = "&".join(sorted(map(_lasting_parameter, filter(None, query.split("&")))))
    return {name: text for name, text in traits.items() if text}


def fingerprint(traits: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(traits, sort_keys=True).encode()).hexdigest()[:16]


def method_of(form: Element | None) -> str | None:
    return None if form is None else "post" if form.get("method", "").strip().lower() == "post" else "get"


def _is_named(field: Control) -> bool:
    """Scripts add nameless helpers to a form as they please, but in a box without a form no field needs a name."""
    return field.kind != "widget" and (field.form is None or bool(field.element.get("name")))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names)))


def _field_trait(field: Control, label: str) -> str:
    name = _lasting_name(field.element.get("name", ""))
    shown = plain(label).removesuffix(plain(field.element.get("value", ""))) or plain(label)
    return f"{name or ' '.join(shown.split()[:2])[:20]} ({field.kind})".strip()


def _lasting_name(name: str) -> str:
    # ASP.NET puts the names of the page's containers before a $.
    return mask_generated(name.rpartition("$")[2].lower()[:200])


def _is_own_parameter(name: str) -> bool:
    """Unlike those that come and go by themselves: ASP.NET's state, a session, campaign tags and spam traps."""
    is_noise = without_noise(f"?{name[:200]}={_ANY_SESSION}") == ""
    return bool(name) and not name.startswith("__") and not is_noise and not is_trap_name(name)


def _lasting_parameter(parameter: str) -> str:
    name, equals, value = parameter[:500].partition("=")
    if not equals:
        return _COUNTER.sub("*", name)
    return f"{name}=*" if _is_made_up(name, unquote(value)) else f"{name}={value}"


def _is_made_up(name: str, value: str) -> bool:
    """Whether a value in an action's query is neither words nor the number of something, such as a station."""
    if is_fresh(name, value) or _is_day(value):
        return True
    if value.isdigit():
        return len(value) > _LONGEST_ID_WITHOUT_NAME and len(name) <= 2 and name != "id"
    return bool(_is_counted(value)) or is_random_name(value)


def _host(url: str) -> str:
    host = _HOST.match(url)
    return host[1].lower().removeprefix("www.") if host else ""


def action_path(page: Page, form: Element | None) -> str:
    """Spelled alike from whichever page it is seen. Empty if the form posts to the page that it is on."""
    written = "" if form is None else form.get("action", "").strip()[:500]
    if form is None or written.lower().startswith("javascript:") or wraps_the_page(form):
        return ""
    if page.url and (action := action_url(page, written)) and posts_back(page, action):
        return ""
    path = re.split("[?#;]", without_session(unquote(written)).lower())[0]
    path = _BEFORE_PATH.sub("", path).rstrip("/").replace("\0", "")
    return path and "/" + mask_generated(path)
