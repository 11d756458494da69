"""The timer that stays running, and starts each night's crawl."""

import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from formscout.output.terminal import tell
from formscout.schedule.clock import Nights
from recognition.errors import InputError

_LONGEST_NAP = 30.0
_LATE = timedelta(minutes=5)


class Timer:
    """The next run's time is kept in a file, so that a night which passes while the timer is off is noticed."""

    def __init__(
        self,
        nights: Nights,
        state: Path,
        run: Callable[[], int],
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._nights, self._state, self._run, self._clock = nights, state, run, clock
        promised = self._read_state()
        if promised and promised <= clock():
            self.due = promised
        else:
            self._plan(clock())

    def tick(self) -> None:
        now = self._clock()
        if self.due - now > timedelta(days=2):  # a clock that was far ahead has been put right
            self._plan(now)
        if now < self.due:
            return
        making_up = f", to make up for {self._local(self.due)}" if now - self.due > _LATE else ""
        tell(f"{self._local(now)}: starting the nightly crawl{making_up}.")
        try:
            if status := self._run():
                tell(f"The nightly crawl failed with status {status}.")
        except OSError as error:
            tell(f"The nightly crawl could not be started: {error}")
        # Only now, so that a run cut short by a power failure is made up too.
        self._plan(max(self._clock(), self.due))

    def seconds_to_sleep(self) -> float:
        """Short naps, since a sleep does not count the time that the machine is suspended."""
        return max(0.0, min((self.due - self._clock()).total_seconds(), _LONGEST_NAP))

    def _plan(self, moment: datetime) -> None:
        self.due = self._nights.after(moment)
        tell(f"Next run: {self._local(self.due)}. Ctrl-C stops the timer.")
        try:
            self._state.write_text(self.due.isoformat())
        except OSError as error:  # a full disk tonight is no reason to give up tomorrow
            tell(f"Cannot write {self._state}: {error.strerror}")

    def _read_state(self) -> datetime | None:
        try:
            return datetime.fromisoformat(self._state.read_text().strip()).astimezone(UTC)
        except (FileNotFoundError, ValueError):
            return None

    def _local(self, moment: datetime) -> str:
        return f"{moment.astimezone(self._nights.zone):%a %Y-%m-%d %H:%M %Z}"


def keep_schedule(nights: Nights, command: Sequence[str], state: Path) -> None:
    """Run until interrupted or terminated."""
    state.parent.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with FileLock(state.with_suffix(".lock"), timeout=0):  # the system's lock, which goes with its process
            timer = Timer(nights, state, lambda: _run_child(command))
            while True:
                timer.tick()
                time.sleep(timer.seconds_to_sleep())
    except Timeout:
        raise InputError("another `formscout schedule` is running for this topic; stop that one first") from None
    except KeyboardInterrupt:
        tell("The timer has stopped.")


def _run_child(command: Sequence[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    try:
        return child.wait()
    finally:
        child.terminate()  # if the timer is stopped first
        child.wait()
