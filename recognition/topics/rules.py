"""Features that a topic's author composes from simpler ones, each with its wording."""

from collections.abc import Mapping
from dataclasses import dataclass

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
