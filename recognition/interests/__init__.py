"""A reader's tree of interests, and the ways of choosing items by it."""

from recognition.interests.ranking import Interests, Match

__all__ = ["Interests", "Match"]
