"""Parts of a form that differ from visit to visit: tokens, generated names and spam traps."""

import re
from functools import cached_property, lru_cache
from itertools import islice

from lxml.etree import _Element as Element

from recognition.forms.controls import Control, Controls
from recognition.urls import is_passing_parameter, without_noise
from recognition.verdict import ControlDescription

_OF_A_VISIT = (
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d"
    r"|(?<![a-z0-9])(?=[a-z]*\d)(?:[0-9a-f]{6,}|(?=(?:[a-z]*\d+){2}[a-z]|[a-z0-9]{20})[a-z0-9]{6,})(?![a-z0-9])|\d{4,}"
    r"|(?<=input-)\d+|(?<=select-)\d+|(?<=autogen)\d+|(?<=ext-gen)\d+|:r\w+:"
)
_PASSING = re.compile(_OF_A_VISIT, re.IGNORECASE)
# JSF and ASP.NET number a page's boxes. Such a name holds until the next build.
_GENERATED = re.compile(rf"{_OF_A_VISIT}|(?<=j_id)\w+|(?<=ctl)\d+")
_ANY_SESSION = "0a" * 16
_is_day = re.compile(r"20\d\d-?[01]\d-?[0-3]\d").match
_is_counted = re.compile(r"0\.\d+|(?:[a-z]\d+){2}").fullmatch  # a random fraction; a flow's step, such as e2s1
_LONGEST_ID_WITHOUT_NAME = 6  # digits, under a name such as "_" or "r"
_LONGEST_NAME = 200
_is_token_name = re.compile(
    r"token|csrf|xsrf|nonce|viewstate|eventvalidation|requestdigest|captcha|timestamp|form_?(?:build_id|key|hash)"
    r"|(?<![a-z])(?:sign|sig|signature|hash|hmac|checksum)$",
    re.IGNORECASE,
).search
_is_opaque = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.:-]{20,}|1\d{9}|1\d{12}", re.ASCII).fullmatch
_LONG_WORD = re.compile(r"[A-Za-z0-9]{6,}")
# Digits among the letters, capitals that start no words, or more consonants in a row than a word has.
_is_gibberish = re.compile(
    r"\d[A-Za-z]{1,4}\d|^[a-z]*\d+[a-z][a-z0-9]*$|^[0-9a-f]{8,}$"
    r"|[a-z][A-Z]+[a-z]?[A-Z]+[a-z]{1,2}[A-Z]|[b-df-hj-np-tv-xz]{7}"
).search
_is_trap_name = re.compile(
    r"honey|(?<![a-z])(?:hp|h?pot|trap|gotcha|bot(?:check|field)?)(?![a-z])"
    r"|(?:no|anti)[_-]?spam|leave[ _-]?(?:this|blank)",
    re.IGNORECASE,
).search
_hides = re.compile(
    r"display: ?none|visibility: ?hidden|(?:left|top|text-indent): ?-\d{3}|(?<![\w-])(?:opacity|height): ?0(?![.\d])",
    re.IGNORECASE,
).search
_HIDING_CLASSES = frozenset({"hide", "hidden", "d-none", "sr-only", "visually-hidden", "screen-reader-text"})
_TRAP_KINDS = frozenset({"text", "email", "url", "tel", "textarea", "checkbox"})


@lru_cache(maxsize=4000)
def mask_generated(name: str) -> str:
    """Return a lower-case name or path with a * for each part that looks generated."""
    return _GENERATED.sub("*", name)


def mask_passing(name: str) -> str:
    """Return a field's name as it is spelled, with a * for each part that may differ on the next visit."""
    return _PASSING.sub("*", name)


def has_passing_name(control: ControlDescription) -> bool:
    return bool(_PASSING.search((control["name"] or "")[:_LONGEST_NAME]))


def without_tokens(text: str) -> str:
    """Mask what looks generated, but for numbers short enough to be a station's."""
    return _GENERATED.sub(lambda found: found[0] if found[0].isdigit() and len(found[0]) < 10 else "*", text)


def is_made_up(name: str, value: str) -> bool:
    """Return whether a parameter's value is neither words nor the number of something, such as a station."""
    if is_fresh(name, value) or _is_day(value):
        return True
    if value.isdigit():
        return len(value) > _LONGEST_ID_WITHOUT_NAME and len(name) <= 2 and name != "id"
    return bool(_is_counted(value)) or is_random_name(value)


def is_own_parameter(name: str) -> bool:
    """Return whether a hidden field belongs to its form, unlike a view state, a session, a campaign tag or a trap."""
    is_noise = without_noise(f"?{name[:200]}={_ANY_SESSION}") == ""
    return bool(name) and not name.startswith("__") and not is_noise and not is_trap_name(name)


def is_fresh(name: str, value: str) -> bool:
    """Return whether a hidden field holds a value that the server makes anew for each visit."""
    name = name[-_LONGEST_NAME:]
    if _is_token_name(name) or is_random_name(name):
        return True
    return is_passing_parameter(name, value) or bool(_is_opaque(value))


def is_random_name(name: str) -> bool:
    return any(map(_is_gibberish, _LONG_WORD.findall(name.rpartition("$")[2][:_LONGEST_NAME])))


def is_trap_name(name: str) -> bool:
    return bool(_is_trap_name(name)) or is_random_name(name)


class SpamTraps:
    """Knows the fields that no visitor sees, and that a site adds to catch the programs that fill them in."""

    def __init__(self, controls: Controls) -> None:
        self._controls = controls

    def __contains__(self, field: Control) -> bool:
        element = field.element
        if field.kind not in _TRAP_KINDS or (element.get("value") and field.kind != "checkbox"):
            return False
        if element.get("tabindex") == "-1" and "readonly" not in element.attrib:
            return True
        cell = self._controls.cell(field)
        for box in (element, *islice(element.iterancestors(), 4)):
            if self._is_out_of_sight(box):
                return True
            if box is cell:
                break
        return False

    def _is_out_of_sight(self, box: Element) -> bool:
        classes = box.get("class", "").split()
        if "hidden" in box.attrib or box.get("aria-hidden") == "true" or _hides(box.get("style", "")):
            return True
        if _is_trap_name(" ".join([*classes, box.get("name", "")])) or not _HIDING_CLASSES.isdisjoint(classes):
            return True
        return not self._hidden_selectors.isdisjoint([f"#{box.get('id')}", *(f".{name}" for name in classes)])

    @cached_property
    def _hidden_selectors(self) -> set[str]:
        sheets = (style.text or "" for style in self._controls.root.iter("style"))
        rules = (rule.partition("{") for sheet in sheets for rule in sheet.split("}"))
        return {one.strip() for selectors, _, declared in rules if _hides(declared) for one in selectors.split(",")}
