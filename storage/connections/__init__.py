"""From the URL of a database to an engine that is set up for it."""
