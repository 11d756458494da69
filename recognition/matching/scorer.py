"""The one scorer: a form's features, times the topic's weights, add up to its log-odds."""

import math

from recognition.topics.topic import BIAS, Features, Topic

# However much a page talks of its subject, that cannot make up for a form that is something else.
MOST_FROM_CONTEXT = 4.0
# Rules in a form's favour overlap, and would pile up until no objection could outweigh them.
MOST_SURE = 5.0
Terms = dict[str, float]  # what each feature adds to the log-odds


def with_rules(topic: Topic, features: Features) -> Features:
    """Return `features` together with the strength of each of the topic's rules that applies."""
    strengths = {name: rule.strength(features) for name, rule in topic.rules.items()}
    return {**features, **{name: strength for name, strength in strengths.items() if strength}}


def weigh(topic: Topic, features: Features) -> Terms:
    """Return what each feature adds to the log-odds. `features` include the rules' strengths."""
    weights, rules = topic.weights, topic.rules
    terms = {name: value * weights[name] for name, value in features.items() if name in weights}
    support = [name for name, term in terms.items() if term > 0 and name in rules]
    _limit(terms, [name for name in support if rules[name].part == "context"], MOST_FROM_CONTEXT)
    _limit(terms, support, max(MOST_SURE - weights.get(BIAS, 0), 0))
    return terms | {BIAS: weights.get(BIAS, 0)}


def _limit(terms: Terms, names: list[str], most: float) -> None:
    """Scale the terms of `names` down so that they add up to no more than `most`."""
    total = sum([terms[name] for name in names])
    if total > most:
        for name in names:
            terms[name] *= most / total


def log_odds(topic: Topic, features: Features) -> float:
    return sum(weigh(topic, features).values())


def chance(log_odds: float) -> float:
    """Return the score, from 0 to 1, that log-odds stand for."""
    return 1 / (1 + math.exp(-max(log_odds, -30)))


def log_odds_of(score: float) -> float:
    """Return the log-odds that a score stands for."""
    score = min(max(score, 1e-4), 1 - 1e-4)
    return math.log(score / (1 - score))
