"""A topic's files and vocabulary."""
