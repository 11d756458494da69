"""What can happen to a result: each event's code, its kind, and its facts in words."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, Self

Facts = Mapping[str, Any]
Translate = Callable[..., str]  # takes a phrase, and the values for its blanks
NameOf = Callable[[str, str], str]  # takes a group of codes, such as "cause", and one of its codes


class Code(StrEnum):
    """Each has its kind. A comment names the event's facts.

    A loss may also have what its page `said`, or its `redirect` to another site.
    A difference has `trait`, `old` and `new`; a field's also has `role`.
    """

    kind: str

    def __new__(cls, code: str, kind: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.kind = code, kind
        return member

    FOUND = "found", "new"
    OFFER_ADDED = "offer_added", "new"  # relation, form_url, vendor
    FORM_CHANGED = "form_changed", "changed"  # differences
    OFFER_SWITCHED = "offer_switched", "changed"  # old_id, old_url, old_vendor, form_url, vendor, differences
    NO_FORM = "no_form", "gone"
    PAGE_REMOVED = "page_removed", "gone"  # cause
    UNREACHABLE_TOO_LONG = "unreachable_too_long", "gone"  # nights, cause
    OFFER_REMOVED = "offer_removed", "gone"  # relation, form_url, vendor
    BACK = "back", "back"  # differences
    OFFER_BACK = "offer_back", "back"  # relation, form_url, vendor
    SELLS_CHANGED = (
        "sells_changed",
        "changed",
    )  # from, to, from_vendor, to_vendor. Another event may carry these
    REPLACED = "replaced", "replaced"  # it is gone, which the event of a switch tells
    RECOGNISED = "recognised", "recognised"  # it became a result through our own judgement, not through a change
    MOVED = "moved", "moved"  # old_url
    UNREACHABLE = "unreachable", "unreachable"  # cause
    STILL_UNREACHABLE = "still_unreachable", "unreachable"  # nights, cause
    REACHABLE = "reachable", "reachable"


CHANGE_KINDS = ("new", "changed", "gone", "back")  # the others are history only

# Every phrase that needs a translation.
PHRASES = {
    Code.OFFER_ADDED: "the page now offers the form at {form_url}",
    Code.OFFER_SWITCHED: "the page offers the form at {form_url} in place of the one at {old_url}",
    Code.NO_FORM: "the page no longer has the form",
    Code.PAGE_REMOVED: "the page answers {status}",
    Code.UNREACHABLE_TOO_LONG: "unreachable for {nights} nights: {cause}",
    Code.OFFER_REMOVED: "the page no longer offers the form at {form_url}",
    Code.OFFER_BACK: "the page again offers the form at {form_url}",
    Code.MOVED: "from {old_url}",
    Code.STILL_UNREACHABLE: "unreachable for {nights} nights: {cause}",
    "redirect": "the page now leads to {redirect}",
    "not_found": "the page says that it was not found",
    "offer_removed_own": "the page no longer has the form, which other pages still have",
    "offer_removed_unlinked": "the site no longer links to the page",
    "sells": "sells: {text}",
    "said": "“{text}”",
    "other_fields": "other fields differ",
    "added": "{name} added: {text}",
    "removed": "{name} removed: {text}",
    "removed_unknown": "{name} removed",
    "differs": "{name}: {text}",
    "separator": "; ",
}
_SELLING = (("from", "from_vendor"), ("to", "to_vendor"))


def _in_english(phrase: str, **values: object) -> str:
    return phrase.format(**values)


def _english_name(group: str, code: str) -> str:
    return code.replace("_", " ") if group == "trait" else code


def in_words(code: str, facts: Facts, gettext: Translate = _in_english, name_of: NameOf = _english_name) -> str | None:
    """Return what the event says beyond its kind, or None if that is nothing."""
    parts = []
    if headline := _headline(code, facts, gettext, name_of):
        parts.append(headline)
    parts += [_difference_in_words(one, gettext, name_of) for one in facts.get("differences", ())]
    if "to" in facts:
        ways = (_way_in_words(facts[way], facts.get(vendor), name_of) for way, vendor in _SELLING)
        parts.append(gettext(PHRASES["sells"], text=" → ".join(ways)))
    if "said" in facts:
        parts.append(gettext(PHRASES["said"], text=facts["said"]))
    return gettext(PHRASES["separator"]).join(parts) or None


def _way_in_words(sells: str, vendor: str | None, name_of: NameOf) -> str:
    return f"{name_of('sells', sells)} ({vendor})" if sells == "vendor" and vendor else name_of("sells", sells)


def _headline(code: str, facts: Facts, gettext: Translate, name_of: NameOf) -> str | None:
    cause = facts.get("cause", "")
    if code == Code.UNREACHABLE:
        return name_of("cause", cause)
    if code == Code.PAGE_REMOVED and cause == "not_found":
        code = "not_found"
    elif "redirect" in facts:
        code = "redirect"
    elif code == Code.OFFER_REMOVED and cause == "unlinked":
        code = "offer_removed_unlinked"
    elif code == Code.OFFER_REMOVED and facts["relation"] == "own":
        code = "offer_removed_own"
    elif code == Code.FORM_CHANGED and not facts["differences"]:
        code = "other_fields"
    if code not in PHRASES:
        return None
    return gettext(PHRASES[code], **{**facts, "cause": name_of("cause", cause), "status": cause.removeprefix("http_")})


def _difference_in_words(difference: Facts, gettext: Translate, name_of: NameOf) -> str:
    old, new = difference["old"], difference["new"]
    name = name_of("trait", difference["trait"])
    if difference.get("role"):
        name = name_of("role", difference["role"])
    if old and new:
        return gettext(PHRASES["differs"], name=name, text=f"{old} → {new}")
    if new:
        return gettext(PHRASES["added"], name=name, text=new)
    if old:
        return gettext(PHRASES["removed"], name=name, text=old)
    return gettext(PHRASES["removed_unknown"], name=name)
