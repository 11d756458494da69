"""A new topic from whole example pages."""

from collections.abc import Sequence
from pathlib import Path

from recognition.forms.controls import Controls
from recognition.learning.choosing import KEYWORD_PRIOR, choose_forms, ordinary_counter_examples
from recognition.learning.fitting import Example, Form, Weights, fit, held_out_log_odds
from recognition.learning.quality import Quality, calibrated_cut
from recognition.page import Page, parse_page
from recognition.topics.candidates import candidates
from recognition.topics.features import Measured, PageContext
from recognition.topics.folder import COMMON, read_phrases
from recognition.topics.reading import Reading
from recognition.topics.topic import Topic
from recognition.topics.vocabulary import Vocabulary
from recognition.topics.wording import learnable_features

KEYWORD = "keyword"


def kindred_cues(keywords: list[str]) -> list[str]:
    """The common cues that a keyword is a phrase of. They bring it its synonyms, in other languages too."""
    actions = Vocabulary(read_phrases([COMMON / "actions.toml"]), {})
    return sorted({cue for keyword in keywords for cue in actions.cues(keyword)} - {"search", "send", "edit", "aside"})


def draft_topic(name: str, keywords: list[str]) -> Topic:
    """Enough of a topic to measure forms with."""
    phrases = read_phrases(sorted(COMMON.glob("*.toml"))) | {KEYWORD: keywords}
    return Topic(name, Path(), Vocabulary(phrases, {cue: [KEYWORD] for cue in kindred_cues(keywords)}))


def measure(page: Page, topic: Topic) -> list[Measured]:
    context = PageContext(page, topic)
    return [Measured(candidate, context) for candidate in candidates(Reading(Controls(page.root), topic))]


def as_form(measured: Measured) -> Form:
    return Form(learnable_features(measured))


def ordinary_forms(topic: Topic) -> list[Form]:
    return [as_form(measured) for measured in measure(parse_page((COMMON / "ordinary.html").read_bytes()), topic)]


def train(
    having: Sequence[Sequence[Form]], lacking: Sequence[Sequence[Form]], ordinary: Sequence[Form]
) -> tuple[Weights, float, Quality, list[Example]]:
    counter_examples = [Example(forms, None) for forms in lacking]
    background = ordinary_counter_examples(ordinary, having)
    examples = choose_forms(having, counter_examples + background)
    pages = examples + counter_examples
    held_out = held_out_log_odds(pages, background, KEYWORD_PRIOR)
    scores = [(score, page.wanted is not None) for score, page in zip(held_out, pages, strict=True)]
    cut = calibrated_cut(scores)
    return fit(pages + background, KEYWORD_PRIOR), cut, Quality.at(cut, scores), examples
