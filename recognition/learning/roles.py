"""A learned topic's roles: what the fields of most example forms ask for."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from recognition.learning.measuring import FieldSketch
from recognition.topics.folder import COMMON, read_phrases
from recognition.words import words_in

_SHARE = 0.3  # of the examples
_MAX_ROLES = 8
_KINDS = {"password": "type_password", "email": "type_email", "phone": "type_tel", "message": "type_textarea"}
_NO_ROLE = {"remember", "terms", "measure"}
_FILLERS = {
    "your",
    "the",
    "enter",
    "please",
    "select",
    "choose",
    "of",
    "or",
    "and",
    "all",
    "any",
    "required",
    "请输",
    "输入",
}
Roles = dict[str, dict[str, float]]


def shared_roles(forms: Sequence[Sequence[FieldSketch]]) -> tuple[Roles, dict[str, str]]:
    """Each role with the weights of its cues, in the fields' usual order, and the words that are cues of their own."""
    known = read_phrases([COMMON / "fields.toml"]).keys() - _NO_ROLE
    asked = [[_asks_for(field, known) for field in fields if not _is_choice(field)] for fields in forms]
    least = max(_SHARE * len(forms), min(len(forms), 2))
    places: dict[str, float] = {}
    while len(places) < _MAX_ROLES:
        counts = Counter(name for fields in asked for name in sorted(set().union(*fields)))
        if not counts or counts.most_common(1)[0][1] < least:
            break
        role = counts.most_common(1)[0][0]
        places[role] = fmean(place for fields in asked for place, names in enumerate(fields) if role in names)
        asked = [[set() if role in names else names for names in fields] for fields in asked]
    roles = {role: _cue_weights(role) for role in sorted(places, key=lambda role: places[role])}
    return roles, {role: role for role in roles if role not in known}


def _is_choice(field: FieldSketch) -> bool:
    return not field.cues.isdisjoint(("type_checkbox", "type_radio"))


def _asks_for(field: FieldSketch, known: set[str]) -> set[str]:
    if "repeat" in field.cues:
        return {"repeat"}
    cues = (field.cues & known) | {role for role, kind in _KINDS.items() if kind in field.cues}
    return set(cues) or {word for word in words_in(field.label) if len(word) > 1 and word.isalpha()} - _FILLERS


def _cue_weights(role: str) -> dict[str, float]:
    if role == "repeat":
        return {role: 0.9}
    kinds = {kind: 0.9 if name == role else -0.6 for name, kind in _KINDS.items()}
    return {role: 0.8, "repeat": -0.5} | kinds
