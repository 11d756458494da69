from random import Random

from recognition.matching.fitness import _fitness
from recognition.topics.folder import load_topic


def test_a_fitness_does_not_depend_on_the_order_of_its_cues():
    topic, draw = load_topic("ticketing"), Random(1)
    for _ in range(200):
        cues = [(cue, draw.choice([0.35, 0.6, 1])) for cue in draw.sample(sorted(topic.roles_of_cue), 8)]
        assert _fitness(topic, dict(cues)) == _fitness(topic, dict(reversed(cues)))
