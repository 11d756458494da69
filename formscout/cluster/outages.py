"""Outlasting a restart of the database."""

import time
from collections.abc import Callable
from typing import TypeVar

from storage.errors import StorageError

_LONGEST_OUTAGE = 60  # seconds
_Result = TypeVar("_Result")


def patiently(use_database: Callable[[], _Result], seconds: float = _LONGEST_OUTAGE) -> _Result:
    """Call `use_database` until it works, for at most a minute or `seconds`. Then raise its StorageError."""
    give_up_at = time.monotonic() + min(seconds, _LONGEST_OUTAGE)
    while True:
        try:
            return use_database()
        except StorageError:
            if time.monotonic() >= give_up_at:
                raise
            time.sleep(1)
