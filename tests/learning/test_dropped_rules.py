"""A stored topic that extends a built-in one, after that has lost a rule."""

import json

from formscout import recognise
from recognition.topics.folder import load_topic
from tests.recognition.pages import JOURNEY, page


def test_weights_of_a_rule_that_is_gone_are_ignored_and_the_others_kept(home):
    folder = home / "topics/ticketing"
    folder.mkdir(parents=True)
    (folder / "topic.toml").write_text('format = 2\nextends = "ticketing"')
    (folder / "weights.json").write_text(json.dumps({"forms": {"if about:carpool": -0.3}}))
    (folder / "corrections.json").write_text(json.dumps({"if field:type_password": 0.4, "if shape:swap": 0.2}))
    topic = load_topic("ticketing", home / "topics")
    assert topic.corrections == {"if shape:swap": 0.2}
    assert topic.weights.keys() == load_topic("ticketing").weights.keys()
    assert recognise(page(JOURNEY)).match
