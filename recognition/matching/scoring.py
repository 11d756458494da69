"""One score from structure, roles and context, and the evidence for it in words."""

import math
from collections import defaultdict
from dataclasses import dataclass

from recognition.matching.features import Measured
from recognition.matching.wording import feature_in_words, learnable_features
from recognition.topics.rules import PARTS
from recognition.topics.topic import Weights

# However much a page talks of its subject, that cannot make up for a form that is something else.
MOST_FROM_CONTEXT = 4.0
# Evidence for a form overlaps, and would pile up until no objection could outweigh it.
MOST_SURE = 5.0
_WORTH_TELLING = 0.1
_LEARNED_PARTS = dict.fromkeys(("shape", "count", "method"), "structure") | dict.fromkeys(
    ("has", "role", "anchor", "field", "choice", "label", "name"), "roles"
)


@dataclass(frozen=True)
class Reason:
    part: str
    weight: float  # in log-odds
    says: str


def written_reasons(measured: Measured) -> list[Reason]:
    found = [(rule, rule.weight * rule.strength(measured.features)) for rule in measured.topic.rules]
    reasons = [Reason(rule.part, weight, rule.says) for rule, weight in found if weight]
    return _limited(_limited(reasons, ("context",), MOST_FROM_CONTEXT), PARTS, MOST_SURE - measured.topic.bias)


def _limited(reasons: list[Reason], parts: tuple[str, ...], most: float) -> list[Reason]:
    """With the support from `parts` scaled down to `most`."""
    supporting = [reason for reason in reasons if reason.part in parts and reason.weight > 0]
    if (support := sum(reason.weight for reason in supporting)) <= max(most, 0):
        return reasons
    scaled = [Reason(reason.part, reason.weight * most / support, reason.says) for reason in supporting]
    return scaled + [reason for reason in reasons if reason.part not in parts or reason.weight < 0]


def learned_reasons(measured: Measured) -> list[Reason]:
    """One for each part, naming the features that weigh most."""
    topic = measured.topic
    sources = [(topic.weights, "the examples"), (topic.corrections, "the pages marked as matches")]
    return [reason for weights, source in sources if weights for reason in _weighed(measured, weights, source)]


def _weighed(measured: Measured, weights: Weights, source: str) -> list[Reason]:
    by_part: dict[str, list[tuple[float, str]]] = {part: [] for part in PARTS}
    for name, value in learnable_features(measured).items():
        if name in weights:
            zone = name.replace("=", ":").partition(":")[0]
            by_part[_LEARNED_PARTS.get(zone, "context")].append((value * weights[name], name))
    reasons = []
    for part, terms in by_part.items():
        total = sum(weight for weight, _ in terms)
        telling = [name for weight, name in sorted(terms, reverse=total > 0) if weight * total > 0]
        chief = [feature_in_words(name) for name in telling[:3]]
        reasons.append(
            Reason(part, total, f"{'like' if total > 0 else 'unlike'} {source} in having {', '.join(chief)}")
        )
    return reasons


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -30)))


def log_odds_of(score: float) -> float:
    score = min(max(score, 1e-4), 1 - 1e-4)
    return math.log(score / (1 - score))


def in_words(reasons: list[Reason]) -> list[str]:
    totals: defaultdict[tuple[str, str], float] = defaultdict(float)
    for reason in reasons:
        totals[reason.part, reason.says] += reason.weight
    ordered = sorted(totals.items(), key=lambda entry: (PARTS.index(entry[0][0]), -abs(entry[1])))
    return [f"{part} {weight:+.1f}: {says}" for (part, says), weight in ordered if abs(weight) >= _WORTH_TELLING]
