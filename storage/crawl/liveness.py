"""Telling whether a crawl process is alive.

One that shares this data folder holds a lock on a file there, so its death is known at once. Of any other, only the
heartbeat in the database tells.
"""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from storage.schema import now

SILENCE_MEANS_DEATH = timedelta(seconds=45)


class Liveness:
    """A process goes by a name: a worker by its id, and the process that leads a run by `run_name`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def hold(self, name: str) -> BaseFileLock:
        """The operating system frees the lock when the process ends, however it ends."""
        lock = FileLock(self._file(name))
        lock.acquire()
        return lock

    def is_held(self, name: str) -> bool | None:
        """None if no process of this name has used the folder."""
        if not self._file(name).exists():
            return None
        try:
            with FileLock(self._file(name), blocking=False):
                return False
        except Timeout:
            return True

    def is_alive(self, name: str, heartbeat: datetime) -> bool:
        held = self.is_held(name)
        return now() - heartbeat < SILENCE_MEANS_DEATH if held is None else held

    def forget(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)

    def _file(self, name: str) -> Path:
        return self._folder / f"{name}.lock"


def run_name(run: Any) -> str:
    """With the time, since several databases may share a data folder."""
    return f"run-{run.id}-{run.started_at:%Y%m%d%H%M%S%f}"
