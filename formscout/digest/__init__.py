"""A reader's digest: ranking, interests and histories."""
