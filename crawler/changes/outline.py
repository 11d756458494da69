"""The part of a form that is compared from page to page and from night to night, and how two of them differ.

An outline is stored as JSON. One from release 0.1.0 has only `traits`, `action`, `mode` and `roles`, and no "fields"
among its traits.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any, NotRequired, TypedDict

from crawler.changes.scopes import plain_host
from recognition.forms.tokens import GENERATED
from recognition.page import Page
from recognition.urls import lasting_url
from recognition.verdict import ControlDescription, FormVerdict

Difference = dict[str, str | None]  # see storage.events.Code

_ACTION_TRAITS = ("action host", "action", "action query")
_COMPARED = ("fields", "hidden parameters", "method", "date format", *_ACTION_TRAITS)
_NO_FIELDS = "none with a name"
# Hidden values that tell which page the form is on, or when it was served.
_OF_THE_PAGE = re.compile(
    r"^__|page|url|uri|path|refer|return|redirect|back|post_?id|itemid|node|slug|title|time|date|day|lang|locale|source",
    re.IGNORECASE,
)
_SHORT_CODE = re.compile(r"[\w .-]{1,24}")


class Outline(TypedDict):
    traits: dict[str, str]
    action: str | None
    mode: str | None
    roles: dict[str, str | None]  # each role's field, by its name or id
    posts_back: NotRequired[bool]
    fixed: NotRequired[dict[str, str]]  # hidden values, such as a station's number
    labels: NotRequired[list[str]]
    nested: NotRequired[bool]  # its page has a <form> tag inside another
    unrecognised: NotRequired[bool]  # its fields are on the page, but the topic no longer takes them for a form


def outline_of(form: FormVerdict, page: Page) -> Outline:
    return Outline(
        traits=form.traits,
        action=form.action,
        mode=form.mode,
        roles={role: field["name"] or field["id"] for role, field in form.fields.items()},
        posts_back=bool(form.description and form.description["posts_back"]),
        fixed={str(control["name"]): str(control["default"]) for control in form.controls if _is_fixed(control)},
        labels=[field["label"] for field in form.fields.values() if field["label"]],
        nested=any(next(tag.iterancestors("form"), None) is not None for tag in page.root.iter("form")),
    )


def _is_fixed(control: ControlDescription) -> bool:
    name, value = control["name"], control["default"]
    if control["kind"] != "hidden" or control["fresh"] or control["part"] or not name or not isinstance(value, str):
        return False
    return bool(_SHORT_CODE.fullmatch(value)) and not _OF_THE_PAGE.search(name) and _without_tokens(value) == value


def _without_tokens(text: str) -> str:
    """Mask what looks generated, but for numbers short enough to be a station's."""
    return GENERATED.sub(lambda found: found[0] if found[0].isdigit() and len(found[0]) < 10 else "*", text)


def _checksum(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def version_of(outline: Outline) -> str:
    return _checksum(*map(outline["traits"].get, _COMPARED))


def shape_of(outline: Outline) -> str:
    """Return a checksum that forms share if they may be the same."""
    return _checksum(*map(outline["traits"].get, ("fields", "hidden parameters", "method")))


def variant_of(outline: Outline) -> str:
    """Return a checksum that tells apart forms of one shape which serve different branches."""
    return _checksum(outline.get("fixed"), None if outline.get("posts_back") else _target(outline))


def field_names(outline: Outline) -> set[str]:
    return {name for name in outline["roles"].values() if name}


def same_mode(one: Outline, other: Outline) -> bool:
    return one["mode"] is None or other["mode"] is None or one["mode"] == other["mode"]


def serve_the_same_branch(one: Outline, other: Outline) -> bool:
    """Return whether no fixed hidden value that both forms have differs."""
    fixed, other_fixed = one.get("fixed", {}), other.get("fixed", {})
    return all(fixed[name] == other_fixed[name] for name in fixed.keys() & other_fixed.keys())


def are_interchangeable(one: Outline, other: Outline) -> bool:
    """Return whether two forms without differences also send the same hidden values to the same address."""
    if one.get("fixed") != other.get("fixed"):
        return False
    return bool(one.get("posts_back") or other.get("posts_back") or _target(one) == _target(other))


def _target(outline: Outline) -> str | None:
    """Return the action without its scheme, `www.` and tokens."""
    action = outline["action"]
    if not action or not action.startswith("http"):
        return action
    return plain_host(action) + "/" + _without_tokens(lasting_url(action).split("/", 3)[3].lower())


def as_now_judged(old: Outline, new: Outline) -> Outline:
    """For a page with unchanged controls: return `old` with those traits of `new` that depend on the topic."""
    if "fields" not in old["traits"]:
        return old
    traits = old["traits"] | {"fields": new["traits"].get("fields", "")}
    if old["roles"] != new["roles"]:
        traits.pop("date format", None)
    return {**old, "traits": traits}


def differences(old: Outline, new: Outline) -> list[Difference]:
    """Return what would break a program that was written for the old form."""
    if "fields" not in old["traits"]:
        return list(_differences_from_first_release(old, new))
    before, after = old["traits"], new["traits"]
    found = list(_field_differences(old, new))
    lost, gained = _lost_and_gained(old, new, "hidden parameters")
    found += [_difference("hidden parameter", name, None) for name in lost]
    found += [_difference("hidden parameter", None, name) for name in gained]
    compared = ["method"]
    if _target(old) != _target(new):  # else it is only spelled otherwise, or seen from another page
        compared += _ACTION_TRAITS
    if _is_another_date_format(before.get("date format"), after.get("date format")):
        compared.append("date format")
    for trait in compared:
        if before.get(trait) != after.get(trait):
            found.append(_difference(trait, _shown(old, trait), _shown(new, trait)))
    return found


def _is_another_date_format(old: str | None, new: str | None) -> bool:
    """A format that is no longer shown may well still hold, and an example may be read in two ways."""
    return bool(old and new and set(old.split(" or ")).isdisjoint(new.split(" or ")))


def _shown(outline: Outline, trait: str) -> str | None:
    action = outline["action"]
    if trait == "action host" and action and action.startswith("http"):
        return plain_host(action)  # the trait leaves out the page's own host
    return outline["traits"].get(trait)


def _difference(trait: str, old: str | None, new: str | None, **more: Any) -> Difference:
    return {"trait": trait.replace(" ", "_"), "old": old, "new": new, **more}


def _listed(outline: Outline, trait: str) -> set[str]:
    return set(outline["traits"].get(trait, "").split(", ")) - {"", _NO_FIELDS}


def _lost_and_gained(old: Outline, new: Outline, trait: str) -> tuple[list[str], list[str]]:
    before, after = _listed(old, trait), _listed(new, trait)
    return sorted(before - after), sorted(after - before)


def _field_differences(old: Outline, new: Outline) -> Iterator[Difference]:
    """Roles only help to word a difference, so a topic that assigns them otherwise causes none."""
    lost, gained = _lost_and_gained(old, new, "fields")
    for role in {**old["roles"], **new["roles"]}:
        was, now = old["traits"].get(role), new["traits"].get(role)
        was = lost.pop(lost.index(was)) if was in lost else None
        now = gained.pop(gained.index(now)) if now in gained else None
        if was or now:
            yield _difference("field", was, now, role=role)
    yield from (_difference("field", field, None) for field in lost)
    yield from (_difference("field", None, field) for field in gained)


def _differences_from_first_release(old: Outline, new: Outline) -> Iterator[Difference]:
    """That release stored less, and read some pages otherwise. Only what is beyond doubt counts."""
    before, after = old["traits"], new["traits"]
    if not (before.get("method") and after.get("method")):
        return
    for role in {**old["roles"], **new["roles"]}:
        was, now = _unless_among(before.get(role), after), _unless_among(after.get(role), before)
        if was or (now and role not in old["roles"]):
            yield _difference("field", was, now, role=role)
    if new.get("nested"):  # it took the inner tag's method and action, which a browser ignores
        return
    if before["method"] != after["method"]:
        yield _difference("method", before["method"], after["method"])
    if not (old["action"] and new["action"]) or new.get("posts_back") or _target(old) == _target(new):
        return
    if "action host" in after and _shown(old, "action host") != after["action host"]:
        yield _difference("action host", _shown(old, "action host"), after["action host"])
    if "action" in before and "action" in after and before["action"] != after["action"]:
        yield _difference("action", before["action"], after["action"])


def _unless_among(field: str | None, traits: dict[str, str]) -> str | None:
    if not field or "*" in field or field.endswith("(widget)"):
        return None
    name = field.rpartition(" (")[0]
    return None if any(f"{name} (" in text for text in traits.values()) else field
