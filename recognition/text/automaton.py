"""Searching for many words in one pass."""

from collections.abc import Mapping
from typing import Any

from ahocorasick import Automaton

_COMMONEST = " eatiosnrlcdumphgbfywvkxjzq\n.,-0123456789"


def automaton_of(words: Mapping[str, Any]) -> Automaton:
    """Its `iter(text)` yields the end of each match, with the value of the word."""
    automaton = Automaton()
    # It tries a node's branches one by one, and with many scripts the root has hundreds. These words, which no text
    # has, put the branches for the commonest characters first.
    for character in _COMMONEST:
        automaton.add_word(f"{character}\0\uffff\0", None)
    for word in sorted(words):
        automaton.add_word(word, words[word])
    automaton.make_automaton()
    return automaton
