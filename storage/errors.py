class StorageError(Exception):
    """The database cannot be opened, read or written. Its message is one line that says why."""


class BadDatabaseUrl(StorageError):
    """The user's mistake, rather than a failure."""
