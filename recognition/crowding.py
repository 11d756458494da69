"""Spot tags with so many attributes that building their tree would take minutes: libxml2 needs quadratic time."""

import re
from itertools import islice
from random import randrange
from typing import Any

from lxml import etree

MAX_ATTRIBUTES = 10_000
_HARMLESS_BYTES = 100_000  # at worst a second
_STRIDE = 24_001  # three samples stand for nearly as many bytes. A prime, so that they fall on all parts of a pattern
_REACH = 2**18
_SUSPECT_SAMPLES = 3
# A thousand words with no ">" between them, but for one in quotes after an "=".
_ATTRIBUTE_RUN = re.compile(rb"""(?>[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?){1000}""")


class _Crowding:
    """A parser target that builds no tree, and so takes linear time."""

    def __init__(self) -> None:
        self.cost = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.cost += len(attributes) ** 2

    def close(self) -> None:
        pass


def has_crowded_tags(source: bytes) -> bool:
    """Return whether the tags cost more than one with MAX_ATTRIBUTES would."""
    if len(source) < _HARMLESS_BYTES:
        return False
    # Counting costs as much as a parse, so samples decide whether to count. A page cannot know where they fall.
    starts = range(randrange(_STRIDE), len(source), _STRIDE)
    suspect = (start for start in starts if _ATTRIBUTE_RUN.match(source, start, start + _REACH))
    if len(list(islice(suspect, _SUSPECT_SAMPLES))) < _SUSPECT_SAMPLES:
        return False
    crowding: Any = _Crowding()  # lxml calls only the methods that a target has; its stubs ask for all
    etree.fromstring(source, etree.HTMLParser(target=crowding, huge_tree=True, encoding="utf-8"))
    return bool(crowding.cost > MAX_ATTRIBUTES**2)
