"""A kind of form or page, and the rules that weigh it. Built-in and learned topics differ only in their data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import templates
from recognition.structure import Tree
from recognition.text.vocabulary import Vocabulary
from recognition.verdict import Method

BUILT_IN = Path(templates.__file__).parent
PUBLISHED_THRESHOLD = 0.85
BIAS = "bias"  # the name of the weight that every form gets
Weights = Mapping[str, float]
PARTS = ("structure", "roles", "context")
Features = Mapping[str, float]  # each from 0 to 1


@dataclass(frozen=True)
class EvidenceRule:
    """A condition on a form's features, which counts as a feature itself."""

    name: str  # as a feature, and so in a table of weights
    terms: list[tuple[bool, frozenset[str]]]  # whether it is negated, and the features of which any will do
    part: str
    says: str

    @classmethod
    def parse(cls, when: str, part: str, says: str) -> "EvidenceRule":
        """In `when`, a space means and, `|` or, and `-` not. `a,b:x,y` is short for `a:x|a:y|b:x|b:y`."""
        terms = []
        for term in when.split():
            names = [
                f"{zone}:{cue}"
                for zones, cues in (choice.split(":") for choice in term.removeprefix("-").split("|"))
                for zone in zones.split(",")
                for cue in cues.split(",")
            ]
            terms.append((term.startswith("-"), frozenset(names)))
        return cls(f"if {when}", terms, part, says)

    def strength(self, features: Features) -> float:
        """Return how far the condition holds, from 0 to 1: as far as its weakest term does."""
        least = 1.0
        for negated, names in self.terms:
            present = features.keys() & names
            value = max([features[name] for name in present]) if present else 0.0
            least = min(least, 1 - value if negated else value)
            if not least:
                break
        return least


@dataclass(frozen=True)
class Template:
    """The tag tree of one of a topic's example forms."""

    name: str
    tree: Tree


@dataclass(frozen=True, eq=False)
class Topic:
    """The words, roles, rules and weights by which one kind of form or page is found and scored."""

    name: str
    folder: Path
    vocabulary: Vocabulary
    version: str = ""  # a hash of its data
    description: str = ""
    threshold: float = 0.5
    matches_pages: bool = False  # its results are whole pages, not forms
    sells: bool = False  # its sites sell tickets, so that each row says how
    queries: list[str] = field(default_factory=list)  # for a search service
    templates: list[Template] = field(default_factory=list)
    role_cues: Mapping[str, Weights] = field(default_factory=dict)  # what each cue adds to a field's fitness
    anchors: list[str] = field(default_factory=list)  # two roles to cut a form out around; else any group is judged
    subject: frozenset[str] = frozenset()  # cues that make a page worth reading with care
    modes: list[str] = field(default_factory=list)  # cues that tell kinds of the form apart
    own_business: list[str] = field(default_factory=list)  # cues of the business that the form serves
    rivals: list[str] = field(default_factory=list)  # cues of other businesses whose forms look the same
    rules: Mapping[str, EvidenceRule] = field(default_factory=dict)  # by name
    weights: Weights = field(default_factory=dict)  # in log-odds, by feature or rule
    corrections: Weights = field(default_factory=dict)  # how much of each weight comes from review marks
    link_cues: Weights = field(default_factory=dict)
    link_words: Weights = field(default_factory=dict)  # learned
    learned: Mapping[str, Any] = field(default_factory=dict)  # from how many pages, and how well
    base: "Topic | None" = None  # the built-in topic that it extends

    def changed_by(self, changes: Weights) -> "Topic":
        """Return a copy with `changes` added to its weights."""
        totals = {name: self.weights.get(name, 0) + changes.get(name, 0) for name in {**self.weights, **changes}}
        return replace(self, weights={name: weight for name, weight in totals.items() if abs(weight) > 1e-9})

    def without_marks(self) -> "Topic":
        """Return a copy with the weights that it had before any review mark."""
        undone = self.changed_by({name: -change for name, change in self.corrections.items()})
        return replace(undone, corrections={})

    @property
    def is_built_in(self) -> bool:
        """Whether it is a built-in topic, perhaps corrected by marks, and not one that was learned or written."""
        if self.base is None:
            return self.folder.parent == BUILT_IN
        return self.base.name == self.name and not self.learned

    @property
    def seeds_file(self) -> Path:
        """Where its starter seeds are, if it has any."""
        own = self.folder / "seeds.txt"
        if self.base and self.is_built_in and not own.exists():
            return self.base.seeds_file
        return own

    @cached_property
    def weighs_wording(self) -> bool:
        """Whether a form's own words count, which are costly to collect."""
        return any("=" in name or name.startswith(("count:", "method:")) for name in self.weights)

    @cached_property
    def weighs_page(self) -> bool:
        """Whether the page's text counts, which is costly to read."""
        return any("page" in name or "about:" in name for name in self.weights if "=" not in name)

    @cached_property
    def roles(self) -> list[str]:
        return list(self.role_cues)

    @cached_property
    def third_role(self) -> str | None:
        """The first role after the anchors, such as a journey's date."""
        return next((role for role in self.roles if role not in self.anchors), None)

    @cached_property
    def roles_of_cue(self) -> dict[str, list[tuple[str, float]]]:
        """What each cue adds to a field's fitness for each role."""
        roles: dict[str, list[tuple[str, float]]] = {}
        for role, weights in self.role_cues.items():
            for cue, weight in weights.items():
                roles.setdefault(cue, []).append((role, weight))
        return roles

    @cached_property
    def role_words(self) -> frozenset[str]:
        """The cues that speak for some role."""
        return frozenset(cue for weights in self.role_cues.values() for cue, weight in weights.items() if weight > 0)

    def is_named_in(self, texts: Iterable[str]) -> bool:
        """Return whether one of the texts has a cue of the topic's subject."""
        return any(not self.subject.isdisjoint(self.vocabulary.cues(text)) for text in texts)

    def threshold_for(self, method: Method) -> float:
        return self.threshold if method == Method.FULL else PUBLISHED_THRESHOLD
