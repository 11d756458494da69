"""A new topic whose results are pages, from examples and counter-examples."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from recognition.errors import InputError
from recognition.learning.drafts import page_draft
from recognition.learning.example_pages import ExamplePage, labelled
from recognition.learning.fitting import LEAST_CHANGE, Label, fit, held_out_log_odds
from recognition.learning.learn import Lesson, NamedPages
from recognition.learning.link_words import link_words
from recognition.learning.metrics import best_cut
from recognition.matching.page_features import MeasuredPage
from recognition.topics.topic import BIAS, Features, Topic

_FEWEST = 3  # examples, and counter-examples
# How readily a word takes a weight, by its zone. Of the hundreds in a page's text, most say nothing.
_FREEDOM, _FREEDOM_OF_BIAS = {"title": 0.6, "heading": 0.3, "opening": 0.2, "page": 0.2}, 3.0
_FOR_A_CUE, _IN_FAVOUR = 2.0, 0.5  # factors. Among few examples, many words are in their favour by chance
_FREEDOM_IN_ANY_ZONE = 2.0
# Examples are of fewer sorts than other pages, so an unseen one scores lower than they do. A lower cut gains little
# F1, and takes far more of the unrelated pages that a crawl meets.
_USUAL_CUT = -1.6


def learn_page_topic(keywords: list[str], having: NamedPages, lacking: NamedPages) -> Lesson:
    draft = page_draft(keywords)
    examples: dict[frozenset[str], ExamplePage] = {}  # by their features: left out, a copy would vouch for its twin
    titles: dict[bool, list[str]] = {True: [], False: []}
    for is_wanted, pages in ((True, having), (False, lacking)):
        for name, page in pages:
            features = MeasuredPage(page, draft.topic).all_features
            example = examples.setdefault(frozenset(features), ExamplePage(name, [features], 0 if is_wanted else None))
            if example.has_form != is_wanted:
                raise InputError(f"{name} is both an example and a counter-example")
            if example.name == name:
                titles[is_wanted].append(page.title)
    if min(map(len, titles.values())) < _FEWEST:
        raise InputError(
            f"give at least {_FEWEST} different examples and {_FEWEST} --counter-examples; 20 and 60 do well"
        )
    judged, train = list(examples.values()), partial(_train, draft.start)
    held_out = held_out_log_odds(judged, train)
    cut = best_cut(labelled(held_out, judged), _USUAL_CUT)
    return Lesson(draft, train(judged), cut, judged, held_out, judged, link_words(titles[True], titles[False]))


def _train(start: Topic, examples: list[ExamplePage]) -> Topic:
    """Fit each word's weight in each zone, and a share for all zones: what titles teach then holds in a heading too."""
    wanted = sum(example.has_form for example in examples)
    balance = (len(examples) - wanted) / wanted
    freedom = {name: _freedom_of(name, ratio) for name, ratio in _log_ratios(examples, balance).items()}
    word_of = {name: re.sub(r"^\w+[:=]", "=", name) for name in freedom}

    def with_words(features: Features) -> Features:
        words: dict[str, float] = defaultdict(float)
        for name in features:
            words[word_of[name]] += freedom[name]
        return {**features, **words}

    labels = [Label(with_words(one.forms[0]), one.has_form, balance if one.has_form else 1) for one in examples]
    # A crawl meets many pages that are like neither kind. To say nothing is to be a counter-example.
    labels.append(Label({}, False, len(examples) - wanted))
    spread = dict.fromkeys(word_of.values(), _FREEDOM_IN_ANY_ZONE) | freedom | {BIAS: _FREEDOM_OF_BIAS}
    fitted = defaultdict(float, fit(start, labels, spread.__getitem__))
    changes = {name: fitted[name] + freedom[name] * fitted[word] for name, word in word_of.items()}
    changes[BIAS] = fitted[BIAS]
    return start.changed_by({name: change for name, change in changes.items() if abs(change) >= LEAST_CHANGE})


def _freedom_of(name: str, ratio: float) -> float:
    """A weight is as free as its word is lopsided between the two kinds of page (Wang and Manning, 2012)."""
    zone, sign = re.split("([:=])", name)[:2]
    return _FREEDOM[zone] * (_FOR_A_CUE if sign == ":" else 1) * (_IN_FAVOUR * ratio if ratio > 0 else -ratio)


def _log_ratios(examples: Sequence[ExamplePage], balance: float) -> dict[str, float]:
    """Return for each feature the log of its share of the examples' features over that of the counter-examples'."""
    wanted = Counter(name for example in examples if example.has_form for name in example.forms[0])
    unwanted = Counter(name for example in examples if not example.has_form for name in example.forms[0])
    names = wanted.keys() | unwanted.keys()
    # Smoothing by the size of each kind, so that a word which neither has would favour neither.
    scale = (unwanted.total() + balance * len(names)) / (wanted.total() + len(names))
    return {name: math.log(scale * (wanted[name] + 1) / (unwanted[name] + balance)) for name in names}
