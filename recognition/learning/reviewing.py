"""A correction to any topic from the pages that a person has marked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from recognition.judge import score_forms
from recognition.learning.fitting import Example, Form, Weights, fit, held_out_log_odds
from recognition.learning.quality import Quality
from recognition.matching.scoring import log_odds_of
from recognition.matching.wording import learnable_features
from recognition.page import Page, parse_page
from recognition.topics.folder import COMMON
from recognition.topics.matrices import FORMS
from recognition.topics.topic import Topic


@dataclass(frozen=True)
class Correction:
    weights: Weights
    before: Quality  # of the topic without any marks
    after: Quality  # each page judged by weights that were fitted without it


def correct(topic: Topic, marked: Iterable[tuple[Page, bool]]) -> Correction:
    """It takes the place of any earlier correction, so a mark that was taken back leaves no trace."""
    topic = replace(topic, corrections={})
    pages = [_example(page, wanted, topic) for page, wanted in marked]
    # The marks are all near the threshold and may be all of one kind. Plain cases hold the rest of the scale still.
    plain = [_example(parse_page(file.read_bytes()), True, topic) for file in topic.folder.glob(f"{FORMS}/*.html")]
    ordinary = _example(parse_page((COMMON / "ordinary.html").read_bytes()), False, topic)
    plain += [Example([form], None) for form in ordinary.forms if form.offset < 0]
    wanted = [page.wanted is not None for page in pages]
    before, after = (
        Quality.at(0, list(zip(scores, wanted, strict=True)))
        for scores in ([page.log_odds({}) for page in pages], held_out_log_odds(pages, plain, {}))
    )
    return Correction(fit(pages + plain, {}), before, after)


def _example(page: Page, wanted: bool, topic: Topic) -> Example:
    cut = log_odds_of(topic.threshold)
    forms = [
        Form(_particular(learnable_features(scored.measured)), log_odds_of(scored.score) - cut)
        for scored in score_forms(page, topic)
    ]
    return Example(forms, 0 if wanted else None).with_best_form({})


def _particular(features: dict[str, float]) -> dict[str, float]:
    """What the topic's every form has would only move the threshold, for the forms that were never in doubt too."""
    return {name: value for name, value in features.items() if not name.startswith(("has:", "role:"))}
