"""What stays the same about a form from page to page and from night to night, and how two forms compare."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar
from urllib.parse import unquote, urlsplit

from recognition.forms.controls import Control
from recognition.forms.groups import Group, wraps_the_page
from recognition.forms.submission import action_url, method_of, posts_back
from recognition.forms.tokens import (
    SpamTraps,
    is_made_up,
    is_own_parameter,
    mask_generated,
    mask_passing,
    without_tokens,
)
from recognition.page import Page
from recognition.text.words import plain
from recognition.urls import lasting_url
from recognition.verdict import ControlDescription, Description, Signature

T = TypeVar("T")
Difference = dict[str, str | None]  # see storage.events.Code
_SHORT_CODE = re.compile(r"[\w .,:|-]{1,40}")
_LANGUAGE_TAG = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?", re.IGNORECASE)
_LANGUAGE_NAME = re.compile(r"(?:lang|language|locale|culture)[_-]?(?:id|code)?$", re.IGNORECASE)
_LANGUAGE_HOST = re.compile(r"^[a-z]{2}\.(?=.+\.)")
_MOBILE_HOST = re.compile(r"^(?:m|mobile|wap)\.(?=.+\.)")
_NUMBER = re.compile(r"\d+")
_INDEX_FILE = re.compile(r"/(?:(?:index|default)\.\w+)?$", re.IGNORECASE)
_PAGE = ""  # among a signature's values, where no field has this name: the address of a result that is a whole page


class Comparison(NamedTuple):
    """How a form relates to another."""

    differences: list[Difference]  # what would break a program that was written for the other
    is_alike: bool  # they have the same fields and go to the same place, or are in two languages of one site
    shares_fields: bool  # half of those with a role, or of all if none has one
    is_other_mode: bool
    is_other_branch: bool  # a hidden value that both have differs, such as a station's number

    @property
    def may_be_same(self) -> bool:
        """Whether it is the form, perhaps with a field renamed. Its neighbour may share fields, but goes elsewhere."""
        goes_elsewhere = any(one["trait"] in ("action", "action_host") for one in self.differences)
        return self.is_alike or (self.shares_fields and not self.is_other_mode and not goes_elsewhere)


def signature_of(
    page: Page, group: Group, roles: Mapping[str, Control], labels: Mapping[str, str], traps: SpamTraps
) -> Signature:
    """Return what any form shows at a glance. `with_description` adds the rest."""
    # Scripts add nameless helpers as they please, and only a role's label is sure not to be some passing text.
    named = [one for one in group.fields if one.kind != "widget" and one.element.get("name") and one not in traps]
    keys = {role: _name_of(field) or _label_key(field, labels[role]) for role, field in roles.items()}
    written = None if group.form is None else group.form.get("action", "").strip()[:500]
    signature = Signature(
        fields={_name_of(field): field.kind for field in named},
        unnamed={keys[role]: one.kind for role, one in roles.items() if one.kind != "widget" and not _name_of(one)},
        roles=keys,
        labels=[label for label in labels.values() if label],
        method=method_of(group.form) or "",
    )
    action = None if written is None else action_url(page, written)
    return with_action(signature, page.url, action, action is not None and posts_back(page, action))


def page_signature(page: Page) -> Signature:
    """Return the signature of a result that is a whole page. Nothing but its address tells it from another."""
    return Signature(values={_PAGE: page_address(page.url or "")})


def page_address(url: str) -> str:
    """Return what a page's addresses share, with or without www., https, a token or the name of an index file."""
    parts = urlsplit(lasting_url(url))
    query = "&".join(sorted(parts.query.split("&")))
    return parts.netloc.removeprefix("www.") + _INDEX_FILE.sub("", parts.path) + (f"/?{query}" if query else "")


def is_page(signature: Signature) -> bool:
    return _PAGE in signature.values


def with_description(
    signature: Signature, page: Page, group: Group, description: Description, date_format: str
) -> Signature:
    hidden = [control for control in description["controls"] if control["kind"] == "hidden"]
    if group.form is not None and wraps_the_page(group.form):  # the others serve the rest of the page
        inside = {one.get("name") for one in group.root.iter("input")}
        names = [control["name"] or "" for control in hidden if control["name"] in inside]
    else:
        names = [control["name"] or "" for control in hidden]
    filled = {one["role"] for one in description["controls"] if one["default"] and one["kind"] != "hidden"}
    signature = signature._replace(
        hidden=sorted({mask_passing(name) for name in names if is_own_parameter(name)}),
        values={str(one["name"]): str(one["default"]) for one in hidden if _may_name_a_branch(one, page, filled)},
        method=description["method"] or "",
        date_format=date_format,
    )
    return with_action(signature, page.url, description["action"], description["posts_back"])


def with_action(signature: Signature, url: str | None, action: str | None, is_to_itself: bool) -> Signature:
    """Add where the form on the page at `url` is sent, free of tokens and spelled alike from any page."""
    parts, own_host = urlsplit(lasting_url(action or "")), urlsplit(url or "").netloc.removeprefix("www.")
    host = parts.netloc.rpartition("@")[2].lower().removeprefix("www.") or own_host
    path = unquote(parts.path).lower().partition(";")[0].strip("./").replace("\0", "")
    query = "&".join(sorted(map(_lasting_parameter, filter(None, parts.query.split("&")))))
    # A number in the path may be a station's, or a build's.
    numbered = without_tokens(path) != mask_generated(path) and not is_to_itself
    return signature._replace(
        host=host,
        is_sent_away=host != own_host,
        path=f"/{mask_generated(path)}" if action else "",
        query=query,
        posts_back=is_to_itself,
        values={**signature.values, "action": without_tokens(path)} if numbered else signature.values,
    )


def _name_of(field: Control) -> str:
    return "" if field.kind == "widget" else mask_passing(field.element.get("name", "")[:200])


def _label_key(field: Control, label: str) -> str:
    shown = plain(label).removesuffix(plain(field.element.get("value", ""))) or plain(label)
    return " ".join(shown.split()[:2])[:20]


def _may_name_a_branch(control: ControlDescription, page: Page, filled_roles: set[str | None]) -> bool:
    """Any short hidden value may, whatever its name, but for tokens, dates and what only names the page itself."""
    name, value = control["name"], control["default"]
    # The code of a place that a field is filled in with is a default, which the visitor may change.
    is_default = bool(control["part"]) and (control["part"] != "code" or control["role"] in filled_roles)
    if control["fresh"] or is_default or not (name and isinstance(value, str) and is_own_parameter(name)):
        return False
    if not _SHORT_CODE.fullmatch(value) or is_made_up(name, value) or without_tokens(value) != value:
        return False
    body = page.root.find("body")
    page_numbers = [] if body is None else _NUMBER.findall(body.get("class", ""))
    return value != page.title and not (len(value) > 1 and value in page_numbers)


def _lasting_parameter(parameter: str) -> str:
    name, equals, value = parameter[:500].partition("=")
    if not equals:
        return _NUMBER.sub("*", name)
    return f"{name}=*" if is_made_up(name, unquote(value)) else f"{name}={value}"


def fingerprint(signature: Signature) -> str:
    """Return a checksum of the named fields and the method. Forms that are alike share it."""
    if is_page(signature):
        return _checksum(signature.values[_PAGE])
    return _checksum(sorted(map(_loosely, signature.fields or ())), signature.method)


def version(signature: Signature) -> str:
    """Return a checksum that differs where a program that calls the form would notice."""
    action = None if signature.posts_back else (signature.path, signature.query)
    named = signature.fields, signature.unnamed, signature.hidden
    return _checksum(named, signature.method, signature.is_sent_away and signature.host, action, signature.date_format)


def branch_of(signature: Signature) -> dict[str, str]:
    """Return the hidden values that tell the form from others of its kind. That of the page's language does not."""
    if is_page(signature):
        return {}
    return {name: value for name, value in signature.values.items() if not _names_language(name, value, signature)}


def _names_language(name: str, value: str, signature: Signature) -> bool:
    language = (signature.language or "").partition("-")[0]
    spellings = {language, *(("cn", "tw", "hk") if language == "zh" else ())}
    is_its_tag = bool(_LANGUAGE_TAG.fullmatch(value)) and value[:2].lower() in spellings
    return is_its_tag or bool(_LANGUAGE_NAME.search(name))


def _checksum(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _loosely(name: str) -> str:
    """ASP.NET and JSF put the names of the page's containers before a field's own."""
    return mask_generated(name.rpartition("$")[2].lower())


def compare(old: Signature, new: Signature) -> Comparison:
    """A part that either signature lacks is unknown, and differs from nothing."""
    if is_page(old) or is_page(new):
        is_same = fingerprint(old) == fingerprint(new)
        return Comparison([], is_same, shares_fields=is_same, is_other_mode=False, is_other_branch=not is_same)
    of_names = [*_field_differences(old, new), *_hidden_differences(old, new)]
    of_sending = list(_sending_differences(old, new))
    is_other_mode = bool(old.mode and new.mode and old.mode != new.mode)
    has_its_fields = old.fields is None or new.fields is None or fingerprint(old) == fingerprint(new)
    in_two_languages = bool(old.language and new.language and old.language != new.language)
    is_on_one_site = _LANGUAGE_HOST.sub("", old.host) == _LANGUAGE_HOST.sub("", new.host)
    if has_its_fields and in_two_languages and is_on_one_site and not is_other_mode:
        is_alike, of_sending, of_names = True, [], list(_field_differences(old._replace(unnamed=None), new))
    else:
        is_one_host = _MOBILE_HOST.sub("", old.host) == _MOBILE_HOST.sub("", new.host)
        goes_alike = is_one_host and not any(one["trait"] != "date_format" for one in of_sending)
        is_alike = has_its_fields and goes_alike and _loose_rest(old, new) == _loose_rest(new, old)
    branch, other_branch = branch_of(old), branch_of(new)
    keys = list(old.roles.values() or old.fields or ())
    shared = [key for key in keys if _loosely(key) in map(_loosely, [*(new.fields or ()), *new.roles.values()])]
    return Comparison(
        differences=of_names + of_sending,
        is_alike=is_alike and not is_other_mode,
        shares_fields=2 * len(shared) >= len(keys),
        is_other_mode=is_other_mode,
        is_other_branch=any(
            branch[name] != other_branch[name]
            for name in (branch.keys() & other_branch.keys()) - {*old.passing, *new.passing}
        ),
    )


def same_form(signature: Signature, forms: Iterable[T], signature_of: Callable[[T], Signature]) -> T | None:
    """Return the one among a page's forms that is alike, or else one that may be the same."""
    compared = [(compare(signature, signature_of(form)), form) for form in forms]
    alike_first = sorted(compared, key=lambda pair: not pair[0].is_alike)
    return next((form for comparison, form in alike_first if comparison.may_be_same), None)


def _loose_rest(signature: Signature, other: Signature) -> tuple[set[str], set[str]]:
    """Return the signature's hidden and nameless fields, as far as both signatures know theirs."""
    hidden = () if other.hidden is None else signature.hidden or ()
    unnamed = () if other.unnamed is None else signature.unnamed or ()
    return set(map(_loosely, hidden)), set(unnamed)


def _field_differences(old: Signature, new: Signature) -> Iterator[Difference]:
    """Roles only help to word a difference, so a topic that assigns them otherwise causes none."""
    lost: dict[str, str] = {}
    gained: dict[str, str] = {}
    for before, after in ((old.fields, new.fields), (old.unnamed, new.unnamed)):
        if before is not None and after is not None:
            lost |= {name: f"{name} ({kind})" for name, kind in sorted(before.items() - after.items())}
            gained |= {name: f"{name} ({kind})" for name, kind in sorted(after.items() - before.items())}
    for role in {**old.roles, **new.roles}:
        was, now = lost.pop(old.roles.get(role, "\0"), None), gained.pop(new.roles.get(role, "\0"), None)
        if was or now:
            yield _difference("field", was, now) | {"role": role}
    yield from (_difference("field", field, None) for field in lost.values())
    yield from (_difference("field", None, field) for field in gained.values())


def _hidden_differences(old: Signature, new: Signature) -> Iterator[Difference]:
    if old.hidden is not None and new.hidden is not None:
        yield from (_difference("hidden_parameter", name, None) for name in old.hidden if name not in new.hidden)
        yield from (_difference("hidden_parameter", None, name) for name in new.hidden if name not in old.hidden)


def _sending_differences(old: Signature, new: Signature) -> Iterator[Difference]:
    parts = {"method": (old.method, new.method)}
    if old.is_sent_away or new.is_sent_away:  # else it has only moved with its site
        parts["action_host"] = old.host, new.host
    if not (old.posts_back and new.posts_back):
        parts |= {"action": (old.path, new.path), "action_query": (old.query, new.query)}
    # A format that is no longer shown may well still hold, and an example may be read in two ways.
    if old.date_format and new.date_format:
        is_another = set(old.date_format.split(" or ")).isdisjoint(new.date_format.split(" or "))
        parts |= {"date_format": (old.date_format, new.date_format)} if is_another else {}
    for trait, (was, now) in parts.items():
        if was != now and was is not None and now is not None:
            yield _difference(trait, was or None, now or None)


def _difference(trait: str, old: str | None, new: str | None) -> Difference:
    return {"trait": trait, "old": old, "new": new}
