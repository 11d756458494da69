"""The notification after a run: what it says, and sending it."""
