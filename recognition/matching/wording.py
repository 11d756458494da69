"""Features that need no vocabulary: a form's own words, and how many controls of each kind it has."""

import math
from collections import Counter
from collections.abc import Iterable

from recognition.forms.captions import NAME, SHOWN
from recognition.forms.groups import MAX_FIELDS
from recognition.forms.identity import method_of
from recognition.matching.features import Measured
from recognition.text.words import words_in


def _zone_texts(measured: Measured) -> dict[str, list[str]]:
    captions = measured.candidate.reading.captions
    found = [caption for field in measured.candidate.group.fields[:MAX_FIELDS] for caption in captions.of(field)]
    return {zone: texts for zone, texts in measured.zones.items() if zone != "above"} | {
        "label": [text for text, trust, source in found if source in SHOWN and trust > 0.75],
        "name": [text for text, trust, source in found if source == NAME and trust > 0.75],
    }


def wording_features(measured: Measured) -> dict[str, float]:
    features: dict[str, float] = {}
    for zone, texts in _zone_texts(measured).items():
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
