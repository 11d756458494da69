"""Decide when a change is told. A return to a version that was seen lately waits until it has held for some nights."""

from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from typing import Any, Protocol

NIGHTS_TO_HOLD = 3
NIGHTS_UNTIL_NOTICE = 3  # of being unreachable
NIGHTS_UNTIL_GONE = 14
_DAYS_REMEMBERED = 30


def night_of(moment: datetime) -> date:
    """A night is a calendar day in local time, however many runs it has."""
    return moment.astimezone().date()


class MayBeUnreachable(Protocol):
    unreachable_nights: int
    unreachable_on: date | None


def count_unreachable_night(subject: MayBeUnreachable, moment: datetime) -> bool:
    """Count the night of `moment`, and return whether it was not counted before."""
    night = night_of(moment)
    if subject.unreachable_on and night <= subject.unreachable_on:
        return False
    subject.unreachable_nights += 1
    subject.unreachable_on = night
    return True


@dataclass
class _Recent:
    seen: dict[str, int] = field(default_factory=dict)  # each version's last day
    untold: str | None = None  # the version that is there now, while it is held back
    nights: int = 0  # for which that has held
    may_return: bool = False  # the last change told was a first loss, so its undoing is told at once


class Versions:
    """The recent versions of each subject that has ever changed. A subject is a result or a seed."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self._recent = {subject: _Recent(**state) for subject, state in stored.items()}
        self._changed: set[str] = set()

    def changed_states(self) -> dict[str, Any]:
        return {subject: asdict(self._recent[subject]) for subject in self._changed}

    def confirm(self, subject: str) -> None:
        """Note that the subject is as it was last told."""
        recent = self._recent.get(subject)
        if recent and recent.untold is not None:
            recent.untold = None
            self._changed.add(subject)

    def allow_return(self, subject: str) -> None:
        self._open(subject).may_return = True

    def should_tell(self, subject: str, told: str, now: str, moment: datetime, is_loss: bool, is_return: bool) -> bool:
        """Note that the subject, last told as `told`, was seen as `now`, and return whether that is to be told."""
        recent, day = self._open(subject), night_of(moment).toordinal()
        recent.seen = {version: last for version, last in recent.seen.items() if day - last <= _DAYS_REMEMBERED}
        is_known = now in recent.seen
        if recent.untold != now:
            recent.untold, recent.nights = now, 1
        elif day > recent.seen.get(now, day):
            recent.nights += 1
        recent.seen[now] = day
        if is_known and recent.nights < NIGHTS_TO_HOLD and not (is_return and recent.may_return):
            return False
        recent.seen[told] = day
        recent.untold = None
        recent.may_return = is_loss and not is_known
        return True

    def _open(self, subject: str) -> _Recent:
        self._changed.add(subject)
        return self._recent.setdefault(subject, _Recent())
