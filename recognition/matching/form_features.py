"""What is measured of a candidate: its structure, its roles and its context, each feature from 0 to 1."""

import math
from collections import Counter
from functools import cached_property

from lxml.etree import XPath

from recognition.forms.captions import NAME, SHOWN
from recognition.forms.controls import CHOICES, WIDGET, Control
from recognition.forms.groups import MAX_FIELDS, is_in_menu
from recognition.forms.submission import method_of
from recognition.forms.surroundings import app_menu, form_zones, has_swap, page_summary, page_text, page_title
from recognition.forms.widgets import can_be_changed
from recognition.matching.candidates import Candidate
from recognition.matching.fitness import FieldReading
from recognition.page import Page
from recognition.structure import edge_similarity, outline
from recognition.text.words import words_in

_OFTEN = 3  # mentions that make a cue a subject of the page
_SEVERAL, _MANY_FIELDS = 3, 8
_TRUSTED = 0.5
_SENTENCE, _PROSE = 50, 250  # bytes
# How many votes a cue in each zone has on what the form is about. The whole page's text has `_PAGE_VOTES`.
_VOTES = {"button": 8, "anchor": 8, "markup": 6, "field": 3, "form": 3, "heading": 3, "title": 4}
_PAGE_VOTES = 4
_FEW_VOTES = 4  # so many make only half a case
_IS_SMALL = XPath("not(descendant::*[120])")


class PageContext:
    """What all the forms of a page share, read once and only when asked for."""

    def __init__(self, page: Page, reading: FieldReading) -> None:
        self.page = page
        self._topic = reading.topic
        self._controls = reading.controls

    @cached_property
    def title(self) -> list[str]:
        return page_title(self.page, self._controls)

    @cached_property
    def deserves_care(self) -> bool:
        """Whether the page is on the topic's subject, or so small that reading all of it costs little."""
        return self.is_on_subject or bool(_IS_SMALL(self.page.root))

    @cached_property
    def is_on_subject(self) -> bool:
        return self._topic.is_named_in(self.title) or self._topic.is_named_in(page_summary(self.page))

    @property
    def is_app_on_subject(self) -> bool:
        """An app's title is often only a brand, and its fields are often drawn, so its menu is read too."""
        return any(not self._topic.vocabulary.cues(text).isdisjoint(self._topic.modes) for text in app_menu(self.page))

    @cached_property
    def texts(self) -> list[str]:
        return page_text(self.page)

    @cached_property
    def mentions(self) -> Counter[str]:
        return Counter(cue for text in self.texts for cue in self._topic.vocabulary.cues(text))


class Measured:
    """A candidate with its features, each worked out when first asked for."""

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

    @cached_property
    def wording(self) -> dict[str, float]:
        """The features that need no vocabulary: the form's own words, and how many controls of each kind it has."""
        group, captions = self.candidate.group, self.candidate.reading.captions
        trusted = [one for field in group.fields[:MAX_FIELDS] for one in captions.of(field) if one.trust > 0.75]
        zones = {zone: texts for zone, texts in self.zones.items() if zone != "above"}
        zones["label"] = [text for text, _, source in trusted if source in SHOWN]
        zones["name"] = [text for text, _, source in trusted if source == NAME]
        features = dict.fromkeys([*_counts(group.fields), f"method:{method_of(group.form) or 'none'}"], 1.0)
        for zone, texts in zones.items():
            stems = {word[:7] for text in texts for word in words_in(text) if len(word) > 1 and not word.isdigit()}
            features |= {f"{zone}={stem}": 1 / math.sqrt(len(stems)) for stem in stems}
        return features

    def read_whole_page(self) -> None:
        """Add the costliest features, which only a form with some chance is worth."""
        self.features.update({f"page:{cue}": min(count / _OFTEN, 1) for cue, count in self.context.mentions.items()})
        self.features.update(self._leading_rival())
        sentences = sum(len(text.encode()) for text in self.context.texts if len(text.encode()) > _SENTENCE)
        self.features["page:prose"] = min(sentences / _PROSE, 1)

    def _leading_rival(self) -> dict[str, float]:
        """Return by how much a rival business outvotes the topic's own as what the form is about, if one does."""
        topic, mentions = self.topic, self.context.mentions
        if not topic.rivals:
            return {}
        # Operators offer parcels and hire besides, so one mention of the topic's own business answers two of a rival.
        own_mentions = 2 * sum(mentions[cue] for cue in topic.own_business)
        vote = _PAGE_VOTES / (sum(mentions[rival] for rival in topic.rivals) + own_mentions + _PAGE_VOTES)
        own_votes = self._votes(topic.own_business) + vote * own_mentions
        votes, rival = max((self._votes([rival]) + vote * mentions[rival], rival) for rival in topic.rivals)
        return {f"about:{rival}": (votes - own_votes) / (votes + _FEW_VOTES)} if votes > own_votes else {}

    def _votes(self, cues: list[str]) -> float:
        features = self.features
        return sum(n * max([features.get(f"{zone}:{cue}", 0) for cue in cues], default=0) for zone, n in _VOTES.items())

    def _structure(self) -> dict[str, float]:
        group, roles = self.candidate.group, self.candidate.roles
        others = sum(field.kind not in CHOICES and field not in roles.values() for field in group.fields)
        anchors = self.candidate.anchors
        typed = [field for field in group.fields if field.kind in ("text", "number") and field not in roles.values()]
        widgets = [field.element for field in anchors if field.kind == WIDGET]
        return {
            "shape:template": self.likeness,
            "shape:crowded": min(max(others - 3, 0) / _MANY_FIELDS, 1),
            "shape:extra": min(len(typed) / _SEVERAL, 1) if anchors else 0,
            "shape:preceded": bool(anchors and typed) and typed[0].place < anchors[0].place,
            "shape:widgets": len(widgets) / len(anchors) if widgets else 0,
            "shape:inert": len(widgets) == len(anchors) > 0 and not any(map(can_be_changed, widgets)),
            "shape:swap": len(anchors) == 2 and has_swap(anchors[0], anchors[1], self.candidate.reading.controls),
            "shape:reversed": len(anchors) == 2 and anchors[0].place > anchors[1].place,
            "shape:fixed": len(anchors) == 2 and all(map(_is_fixed, anchors)),
            "shape:button": bool(self.zones["button"]),
            "shape:menu": is_in_menu(group),
        }

    def _roles(self) -> dict[str, float]:
        reading, roles = self.candidate.reading, self.candidate.roles
        features = {f"has:{role}": 1.0 for role in roles}
        features |= {f"role:{role}": min(reading.fitness(field, role), 1) for role, field in roles.items()}
        anchors = {roles[role]: role for role in self.topic.anchors if role in roles}
        features |= {
            f"{role}:{cue}": trust for one, role in anchors.items() for cue, trust in reading.cues(one).items()
        }
        uses: Counter[str] = Counter()
        for field in self.candidate.group.fields[:MAX_FIELDS]:
            zone = "anchor" if field in anchors else "choice" if field.kind in CHOICES else "field"
            for cue, trust in reading.cues(field).items():
                features[f"{zone}:{cue}"] = max(trust, features.get(f"{zone}:{cue}", 0))
                if zone == "field" and trust >= _TRUSTED:
                    uses[cue] += 1
        return features | {f"fields:{cue}": min((count - 1) / 2, 1) for cue, count in uses.items() if count > 1}

    def _context(self) -> dict[str, float]:
        cues = self.topic.vocabulary.cues
        return {f"{zone}:{cue}": 1.0 for zone, texts in self.zones.items() for text in texts for cue in cues(text)}

    @cached_property
    def mode(self) -> str | None:
        """What the form itself says counts for more than its heading, and that for more than the page."""
        if not self.topic.modes:
            return None
        mentions = self.context.mentions
        most = max([mentions[mode] for mode in self.topic.modes], default=0) or 1
        votes = {mode: mentions[mode] / most + self._votes([mode]) for mode in self.topic.modes}
        ranked = sorted(votes.values(), reverse=True)
        return max(votes, key=lambda mode: votes[mode]) if ranked and ranked[0] > max(ranked[1:], default=0) else None


def _counts(fields: list[Control]) -> list[str]:
    kinds = Counter("text" if field.kind in ("email", "tel", "url", "number") else field.kind for field in fields)
    kinds["typed"] = kinds["text"] + kinds["password"] + kinds["textarea"]
    more = [f"count:{kind}>{step}" for kind, count in kinds.items() for step in (0, 1, 2, 4) if count > step]
    return more + [f"count:{kind}={kinds[kind]}" for kind in ("text", "password", "typed") if kinds[kind] < 3]


def _is_fixed(field: Control) -> bool:
    return "readonly" in field.element.attrib or "disabled" in field.element.attrib
