"""What is measured of a candidate: its structure, its roles and its context, each feature from 0 to 1."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from recognition.forms.controls import CHOICES, WIDGET
from recognition.forms.groups import MAX_FIELDS
from recognition.forms.surroundings import form_zones, page_text, page_title
from recognition.page import Page
from recognition.structure import edge_similarity, outline
from recognition.topics.candidates import Candidate
from recognition.topics.topic import Topic

_OFTEN = 3  # mentions that make a cue a subject of the page
_MANY_FIELDS = 8


class PageContext:
    """What all the forms of a page share, read once and only when asked for."""

    def __init__(self, page: Page, topic: Topic) -> None:
        self.page = page
        self._topic = topic

    @cached_property
    def title(self) -> list[str]:
        return page_title(self.page)

    @cached_property
    def mentions(self) -> Counter[str]:
        return cue_counts(self._topic, page_text(self.page))


def cue_counts(topic: Topic, texts: Iterable[str]) -> Counter[str]:
    return Counter(cue for text in texts for cue in topic.vocabulary.cues(text))


class Measured:
    def __init__(self, candidate: Candidate, context: PageContext) -> None:
        self.candidate = candidate
        self.context = context
        self.topic = candidate.reading.topic
        self.zones = form_zones(candidate.group, candidate.reading.controls) | {"title": context.title}
        self.tree = outline(candidate.group.root)
        likeness = [(edge_similarity(self.tree, template.tree), template.name) for template in self.topic.templates]
        self.template: str | None
        self.likeness, self.template = max(likeness, default=(0.0, None))

    @cached_property
    def features(self) -> dict[str, float]:
        return self._structure() | self._roles() | self._context()

    def _structure(self) -> dict[str, float]:
        group, roles = self.candidate.group, self.candidate.roles
        others = sum(field.kind not in CHOICES and field not in roles.values() for field in group.fields)
        anchors = [roles[role] for role in self.topic.anchors if role in roles]
        return {
            "shape:template": self.likeness,
            "shape:crowded": min(max(others - 3, 0) / _MANY_FIELDS, 1),
            "shape:widgets": sum(field.kind == WIDGET for field in anchors) / 2,
            "shape:reversed": len(anchors) == 2 and anchors[0].place > anchors[1].place,
        }

    def _roles(self) -> dict[str, float]:
        reading, roles = self.candidate.reading, self.candidate.roles
        features = {f"has:{role}": 1.0 for role in roles}
        features |= {f"role:{role}": min(reading.fitness(field, role), 1) for role, field in roles.items()}
        anchors = [roles.get(role) for role in self.topic.anchors]
        for field in self.candidate.group.fields[:MAX_FIELDS]:
            zone = "anchor" if field in anchors else "choice" if field.kind in CHOICES else "field"
            for cue, trust in reading.cues(field).items():
                features[f"{zone}:{cue}"] = max(trust, features.get(f"{zone}:{cue}", 0))
        return features

    def _context(self) -> dict[str, float]:
        features = {f"{zone}:{cue}": 1.0 for zone, texts in self.zones.items() for cue in cue_counts(self.topic, texts)}
        if self.topic.rules:
            features |= {f"page:{cue}": min(count / _OFTEN, 1) for cue, count in self.context.mentions.items()}
        return features

    def mode(self) -> str | None:
        """What the form itself says counts for more than its heading, and that for more than the page."""
        nearness = {"button": 8, "anchor": 8, "markup": 6, "field": 3, "form": 3, "heading": 3, "title": 2.5}
        mentions = self.context.mentions
        most = max([mentions[mode] for mode in self.topic.modes], default=0) or 1
        votes = {
            mode: mentions[mode] / most
            + sum(n * self.features.get(f"{zone}:{mode}", 0) for zone, n in nearness.items())
            for mode in self.topic.modes
        }
        ranked = sorted(votes.values(), reverse=True)
        return max(votes, key=lambda mode: votes[mode]) if ranked and ranked[0] > max(ranked[1:], default=0) else None
