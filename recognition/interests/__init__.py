"""A reader's tree of interests, and the ways of choosing items by it."""
