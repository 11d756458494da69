"""Learning a topic from a user's pages or review marks."""
