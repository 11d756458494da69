"""Telling which other crawl processes are alive.

One that shares this data folder holds a lock on a file there, so its death is known at once. Of any other, only the
heartbeat in the database tells.
"""

from datetime import timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from crawler.home import home
from storage.schema import now

SILENCE_MEANS_DEATH = timedelta(seconds=45)


class Presence:
    def __init__(self, worker_id: str) -> None:
        self._since = now()
        self._lock = FileLock(_lock_file(worker_id))
        self._lock.acquire()

    def is_alive(self, worker: Any) -> bool | None:
        """None while that cannot be told."""
        file = _lock_file(worker.id)
        if file.exists():
            try:
                with FileLock(file, blocking=False):
                    return False
            except Timeout:
                return True
        if now() - worker.alive_at > SILENCE_MEANS_DEATH:
            return False
        return True if worker.alive_at > self._since else None

    def forget(self, worker_id: str) -> None:
        _lock_file(worker_id).unlink(missing_ok=True)

    def close(self) -> None:
        self._lock.release()


def _lock_file(worker_id: str) -> Path:
    return home() / "locks" / f"{worker_id}.lock"
