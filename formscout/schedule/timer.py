"""When a night's run is due, and the timer that stays running to start it."""

import re
import signal
import subprocess
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path
from time import sleep

from dateutil.tz import resolve_imaginary, tzlocal
from filelock import FileLock, Timeout
from tzlocal import get_localzone

from formscout.output.terminal import tell
from recognition.errors import InputError

_TIME = re.compile(r"(\d\d?)(?:[:.h]?(\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m\.?)?")
_LONGEST_NAP = timedelta(seconds=30)  # a sleep does not count the time that the machine is suspended
_LATE = timedelta(minutes=5)


def parse_time(text: str) -> time:
    """Read a time of day as people type it: 02:00, 2:30, 0230, 2 or 11pm."""
    if found := _TIME.fullmatch(unicodedata.normalize("NFKC", text).strip().lower()):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        if hour <= (12 if found[4] else 23) and minute < 60 and second < 60:
            return time(hour % 12 + 12 * (found[4] == "p") if found[4] else hour, minute, second)
    raise InputError(f"{text!r} is not a time of day such as 02:00")


def local_zone() -> tzinfo:
    try:
        return get_localzone()
    except (KeyError, ValueError):  # TZ holds a rule such as CST-8, which has no name but which the C library follows
        zone: tzinfo = tzlocal()
        return zone


@dataclass(frozen=True)
class Nights:
    """One moment a day by the local clock. Moments are in UTC, where an hour never repeats."""

    at: time
    zone: tzinfo

    def on(self, day: date) -> datetime:
        """Return the day's moment. An hour that the clocks skip comes an hour later; a repeated one counts once."""
        real: datetime = resolve_imaginary(datetime.combine(day, self.at, self.zone))
        return real.astimezone(UTC)

    def after(self, moment: datetime) -> datetime:
        today = moment.astimezone(self.zone).date()
        return min(due for days in range(-1, 3) if (due := self.on(today + timedelta(days))) > moment)


class Timer:
    """Starts each night's run. Its time is kept in a file, so that a night which the timer missed is made up."""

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
                sleep(max(0, min(timer.due - datetime.now(UTC), _LONGEST_NAP).total_seconds()))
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
