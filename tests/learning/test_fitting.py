import subprocess
import sys
from random import Random

import pytest

from benchmarks.topic_fitting import as_written, fitted_changes
from recognition.learning.example_pages import EXAMPLES, read_examples
from recognition.learning.fitting import Label, fit
from recognition.matching.scorer import chance, log_odds
from recognition.topics.folder import load_topic, topic_names


@pytest.mark.parametrize("name", topic_names())
def test_a_built_in_topics_weights_are_the_fit_to_its_examples(name):
    shipped, written = load_topic(name), as_written(name)
    examples = [example.with_rules(written) for example in read_examples(shipped.folder / EXAMPLES)]
    refitted = written.changed_by(fitted_changes(written, examples))
    for feature in {*shipped.weights, *refitted.weights}:
        assert refitted.weights.get(feature, 0) == pytest.approx(shipped.weights.get(feature, 0), abs=0.03), (
            "make topics"
        )


def some_forms(topic):
    examples = read_examples(topic.folder / EXAMPLES)
    return [form for example in Random(0).sample(examples, 200) for form in example.with_rules(topic).forms]


def test_the_trainer_scores_as_the_scorer_does():
    topic = load_topic("ticketing")
    labels = [Label(form, chance(log_odds(topic, form))) for form in some_forms(topic)]
    assert fit(topic, labels, lambda feature: 1.0) == {}


def test_a_rule_never_changes_sides():
    topic = load_topic("ticketing")
    upside_down = [Label(form, log_odds(topic, form) < 0) for form in some_forms(topic)]
    fitted = topic.changed_by(fit(topic, upside_down, lambda feature: 3.0 * (feature in topic.rules)))
    assert fitted.weights != topic.weights
    assert all(fitted.weights.get(name, 0) * topic.weights.get(name, 0) > -0.01 for name in topic.rules)


def test_a_verdict_does_not_import_the_trainers_library():
    code = "import formscout, sys; formscout.recognise('<input>'); print({'numpy', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'numpy'}"
