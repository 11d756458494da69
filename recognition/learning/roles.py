"""A learned topic's roles: what the fields of most example forms ask for, and a name for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from recognition.forms.controls import CHOICES
from recognition.forms.texts import layout_cues
from recognition.learning.measuring import FieldSketch
from recognition.text.vocabulary import read_phrases
from recognition.text.words import words_in
from recognition.topics.folder import COMMON

_SHARE = 0.3  # of the examples
_MAX_ROLES = 8
_LONGEST_NAME = 30
_KINDS = {"password": "type_password", "email": "type_email", "phone": "type_tel", "message": "type_textarea"}
_NO_ROLE = {"remember", "terms", "measure"}
_BORROWED = {"date", "passengers", "guests", "rooms"}  # cues of the built-in topics that any form may ask for
Forms = Sequence[Sequence[FieldSketch]]
Spot = tuple[int, int]  # an example's number, and a field's place in its form


@dataclass
class _Role:
    """The fields of several examples that ask for one thing."""

    cue: str | None  # that the vocabulary already has for it
    fields: dict[Spot, FieldSketch] = field(default_factory=dict)

    @property
    def place(self) -> float:
        return fmean(place for _, place in self.fields)

    @property
    def kind(self) -> str:
        return Counter(one.kind for one in self.fields.values()).most_common(1)[0][0]


def shared_roles(forms: Forms) -> tuple[dict[str, dict[str, float]], dict[str, list[str]]]:
    """Return each role's cue weights, in the fields' usual order, and the phrases of the cues that are new."""
    known = (read_phrases([COMMON / "fields.toml"]).keys() - _NO_ROLE) | _BORROWED
    free = {
        (number, place): one
        for number, fields in enumerate(forms)
        for place, one in enumerate(fields)
        if one.kind not in CHOICES
    }
    least = max(_SHARE * len(forms), min(len(forms), 2))
    roles = _roles_by_meaning(free, known, least)
    roles += _roles_by_place(roles, {spot: one for spot, one in free.items() if not one.cues & known}, least)
    named: dict[str, _Role] = {}
    for number, role in enumerate(sorted(roles[:_MAX_ROLES], key=lambda role: role.place), 1):
        name = role.cue or _name_of(role)
        is_usable = name and name not in named and (role.cue or name not in known)
        named[name if is_usable else f"field_{number}"] = role
    return {name: _cue_weights(name, named, known) for name in named}, _own_phrases(named)


def _roles_by_meaning(free: dict[Spot, FieldSketch], known: set[str], least: float) -> list[_Role]:
    """Take out of `free` the fields that share a known cue or a word, the commonest first."""
    roles: list[_Role] = []
    asked = {spot: _asks_for(one, known) for spot, one in free.items()}
    while True:
        uses = sorted({(meaning, spot[0]) for spot in free for meaning in asked[spot]})
        commonest = Counter(meaning for meaning, _ in uses).most_common(1)
        if not commonest or commonest[0][1] < least:
            return roles
        meaning = commonest[0][0]
        fields = {spot: free.pop(spot) for spot in list(free) if meaning in asked[spot]}
        rival = next((role for role in roles if meaning not in known and _is_alternative(role, fields)), None)
        if rival:
            rival.fields |= fields
        else:
            roles.append(_Role(meaning if meaning in known else None, fields))


def _is_alternative(role: _Role, fields: dict[Spot, FieldSketch]) -> bool:
    """Fields of one kind and place that never share a form ask for one thing in other words."""
    other = _Role(None, fields)
    examples = {number for number, _ in role.fields}
    is_alike = role.cue is None and role.kind == other.kind and abs(role.place - other.place) < 1
    return is_alike and examples.isdisjoint(number for number, _ in fields)


def _roles_by_place(roles: list[_Role], free: dict[Spot, FieldSketch], least: float) -> list[_Role]:
    """Add the fields with rare labels to the roles that they stand in for, and return the new roles they make."""
    new: list[_Role] = []
    for spot, one in free.items():
        role = next((role for role in roles + new if _is_alternative(role, {spot: one})), None)
        if role is None:
            new.append(_Role(None, {spot: one}))
        else:
            role.fields[spot] = one
    return [role for role in new if len(role.fields) >= 2 * least]


def _asks_for(one: FieldSketch, known: set[str]) -> set[str]:
    if "repeat" in one.cues:
        return {"repeat"}
    cues = (one.cues & known) | {role for role, kind in _KINDS.items() if kind in one.cues}
    return set(cues or _words(one))


def _words(one: FieldSketch) -> list[str]:
    return [
        word
        for word in words_in(one.label or one.name)
        if len(word) > 1 and word.isalpha() and "filler" not in layout_cues(word)
    ]


def _name_of(role: _Role) -> str:
    """Return the label that is most like the others, spelled as in `tracking_number`."""
    uses = Counter(word for one in role.fields.values() for word in set(_words(one)))
    typical = max(role.fields.values(), key=lambda one: fmean([uses[word] for word in _words(one)] or [0]))
    words = (typical.label or typical.name).lower().split()
    kept = ("".join(filter(str.isalnum, word)) for word in words if "filler" not in layout_cues(word))
    return "_".join(filter(None, kept))[:_LONGEST_NAME]


def _own_cue(name: str) -> str:
    """Not the role's own name, which may be a cue whose weights were fitted without the role's words."""
    return f"{name}_field"


def _own_phrases(named: dict[str, _Role]) -> dict[str, list[str]]:
    """Return the words of each new role's labels, but for those that another role's labels have too."""
    words = {name: {word for one in role.fields.values() for word in _words(one)} for name, role in named.items()}
    uses = Counter(word for own in words.values() for word in own)
    return {
        _own_cue(name): sorted(word for word in words[name] if uses[word] == 1)
        for name, role in named.items()
        if role.cue is None
    }


def _cue_weights(name: str, named: dict[str, _Role], known: set[str]) -> dict[str, float]:
    role = named[name]
    if name == "repeat":
        return {name: 0.9}
    kinds = {kind: 0.9 if owner == name else -0.6 for owner, kind in _KINDS.items()}
    if role.cue:
        return {name: 0.8, "repeat": -0.5} | kinds
    # Under a label that no example had, a field of the usual kind will do, unless it asks for something else.
    others = [*sorted(known), *(_own_cue(other) for other in named if other != name and not named[other].cue)]
    return dict.fromkeys(others, -0.3) | kinds | {f"type_{role.kind}": 0.3, _own_cue(name): 0.8}
