"""The features that only a learned topic weighs: a form's own words, and how many controls of each kind it has."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from recognition.forms.captions import NAME, SHOWN
from recognition.forms.groups import MAX_FIELDS
from recognition.forms.identity import method_of
from recognition.matching.features import Measured
from recognition.words import words_in

_SHAPES = {"template": "a tag tree like a template's", "crowded": "many fields"}
_PLACES = {
    "field": "on a field",
    "choice": "on a check box",
    "label": "in a label",
    "name": "in a field's name",
    "button": "on the button",
    "form": "in the form",
    "above": "above the form",
    "markup": "in the form's address or names",
}


def zone_texts(measured: Measured) -> dict[str, list[str]]:
    captions = measured.candidate.reading.captions
    found = [caption for field in measured.candidate.group.fields[:MAX_FIELDS] for caption in captions.of(field)]
    return {zone: texts for zone, texts in measured.zones.items() if zone != "above"} | {
        "label": [text for text, trust, source in found if source in SHOWN and trust > 0.75],
        "name": [text for text, trust, source in found if source == NAME and trust > 0.75],
    }


def learnable_features(measured: Measured) -> dict[str, float]:
    features = {
        name: float(value) for name, value in measured.features.items() if value and not name.startswith("page:")
    }
    for zone, texts in zone_texts(measured).items():
        words = _words(texts)
        features |= dict.fromkeys((f"{zone}={word}" for word in words), 1 / math.sqrt(max(len(words), 1)))
    return features | dict.fromkeys(_counts(measured), 1.0)


def _words(texts: Iterable[str]) -> set[str]:
    return {word[:7] for text in texts for word in words_in(text) if len(word) > 1 and not word.isdigit()}


def _counts(measured: Measured) -> list[str]:
    fields = measured.candidate.group.fields
    kinds = Counter("text" if field.kind in ("email", "tel", "url", "number") else field.kind for field in fields)
    kinds["typed"] = kinds["text"] + kinds["password"] + kinds["textarea"]
    form = measured.candidate.group.form
    return [
        *(f"count:{kind}>{step}" for kind, count in kinds.items() for step in (0, 1, 2, 4) if count > step),
        *(f"count:{kind}={kinds[kind]}" for kind in ("text", "password", "typed") if kinds[kind] < 3),
        f"method:{method_of(form) or 'none'}",
    ]


def feature_in_words(feature: str) -> str:
    """To follow "having"."""
    zone, separator, detail = feature.partition(":" if ":" in feature else "=")
    place = _PLACES.get(zone, f"in the {zone}")
    if separator == "=":
        return f"“{detail}” {place}"
    if zone == "count":
        kind, sign, number = re.split("([=>])", detail)
        count = int(number) + (sign == ">")
        return f"{count or 'no'}{' or more' * (sign == '>')} {kind} field{'s' * (count != 1 or sign == '>')}"
    if zone == "shape":
        return _SHAPES.get(detail, detail)
    if zone == "method":
        return "no <form> tag" if detail == "none" else f"the method {detail.upper()}"
    if zone in ("has", "role"):
        return f"a {detail} field"
    if detail.startswith("type_"):
        return f"a field of type {detail.removeprefix('type_')}"
    return f"a keyword {place}" if detail == "keyword" else f"a word for {detail.replace('_', ' ')} {place}"
