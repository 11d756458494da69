"""A score's terms in words. All that varies in a sentence is a number or stands in “quotes”, for translation."""

import re
from collections import defaultdict

from recognition.matching.scorer import Terms
from recognition.topics.topic import BIAS, PARTS, Topic

_WORTH_TELLING = 0.1
_MOST_FEATURES_TOLD = 8
SMALL_DETAILS = "its other details, together"
_STRUCTURE_ZONES = ("shape", "count", "method")
_ROLE_ZONES = ("has", "role", "anchor", "field", "fields", "choice", "label", "name")
SHAPES = {
    "template": "its tag tree is like a template's",
    "crowded": "it has many fields without a role",
    "extra": "it has text fields without a role",
    "preceded": "another text field comes before its chief ones",
    "widgets": "its chief fields are drawn with other tags",
    "inert": "nothing shows that its values can be changed",
    "swap": "a button swaps its chief fields",
    "reversed": "its chief fields come in reverse order",
    "fixed": "its chief fields cannot be typed in",
    "button": "it has a button",
    "menu": "it stands in a menu or a footer",
}
PLACES = {
    "anchor": "on a chief field",
    "field": "on a field",
    "fields": "on several fields",
    "choice": "on a check box",
    "label": "in a label",
    "name": "in a field's name",
    "button": "on the button",
    "form": "in the form",
    "heading": "in the heading",
    "above": "above the form",
    "markup": "in the form's address or names",
    "title": "in the title",
    "page": "in the page's text",
    "opening": "in the page's opening",
    "times": "beside its times",
    "file": "on a link to a file",
    "menu": "on a link to a file",
    "picture": "on a picture",
}


def in_words(topic: Topic, terms: Terms) -> list[str]:
    """Return a line for each rule that applies and for the features that weigh most, in the order of the parts."""
    features = sorted(terms.keys() - topic.rules.keys() - {BIAS}, key=lambda name: (-abs(terms[name]), name))
    told = [name for name in features[:_MOST_FEATURES_TOLD] if abs(terms[name]) >= _WORTH_TELLING]
    totals: defaultdict[tuple[str, str], float] = defaultdict(float)
    for name in [*(name for name in terms if name in topic.rules), *told]:
        totals[part_of(topic, name), feature_in_words(topic, name)] += terms[name]
    totals["context", SMALL_DETAILS] = sum(terms[name] for name in features[len(told) :])
    ordered = sorted(totals.items(), key=lambda entry: (PARTS.index(entry[0][0]), -abs(entry[1])))
    return [f"{part} {weight:+.1f}: {says}" for (part, says), weight in ordered if abs(weight) >= _WORTH_TELLING]


def part_of(topic: Topic, feature: str) -> str:
    """Return whether a feature belongs to the form's structure, roles or context."""
    if feature in topic.rules:
        return topic.rules[feature].part
    zone = re.split("[:=]", feature)[0]
    if zone in _STRUCTURE_ZONES:
        return "structure"
    return "roles" if zone in _ROLE_ZONES or zone in topic.roles else "context"


def feature_in_words(topic: Topic, feature: str) -> str:
    """Return what a feature or a rule says of a form, as a sentence."""
    if feature in topic.rules:
        return topic.rules[feature].says
    zone, separator, detail = feature.partition(":" if ":" in feature else "=")
    place = PLACES.get(zone, PLACES["anchor"])
    if separator == "=":
        return f"it has “{detail}” {place}"
    if zone == "count":
        return _count_in_words(detail)
    if zone == "shape":
        return SHAPES.get(detail, detail)
    if zone == "method":
        return "it has no <form> tag" if detail == "none" else f"it is sent by “{detail.upper()}”"
    if detail.startswith("type_"):
        return f"it has the type “{detail.removeprefix('type_')}” {place}"
    name = detail.replace("_", " ")
    if zone in ("has", "role"):
        return f"a field asks for “{name}”"
    if zone == "about":
        return f"it is chiefly about “{name}”"
    return f"it has a keyword {place}" if detail == "keyword" else f"it has a word for “{name}” {place}"


def _count_in_words(detail: str) -> str:
    kind, sign, number = re.split("([=>])", detail)
    if sign == ">":
        return f"it has {int(number) + 1} or more “{kind}” fields"
    return f"its number of “{kind}” fields is {number}"
