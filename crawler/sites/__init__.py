"""The verdict on each of the user's sites."""
