"""The one reading of a reply: its outcome, its links and its observation. It asks nothing of the database."""
