"""When a night's run is due."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from apscheduler.triggers.cron import CronTrigger
from dateutil.tz import resolve_imaginary, tzlocal
from tzlocal import get_localzone

from recognition.errors import InputError

_TIME = re.compile(r"(\d\d?)(?:[:.h]?(\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m\.?)?")


def parse_time(text: str) -> time:
    """From 02:00, 2:30, 0230, 2 or 11pm."""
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
        """An hour that the clocks skip comes an hour later; of one that they repeat, the first counts."""
        # The trigger is kept to wall-clock time: given the zone, it fires twice on the night that the clocks go back.
        trigger = CronTrigger(hour=self.at.hour, minute=self.at.minute, second=self.at.second, timezone=UTC)
        wall: datetime = trigger.get_next_fire_time(None, datetime.combine(day, time(), UTC))
        real: datetime = resolve_imaginary(wall.replace(tzinfo=self.zone))
        return real.astimezone(UTC)

    def after(self, moment: datetime) -> datetime:
        today = moment.astimezone(self.zone).date()
        return min(due for days in range(-1, 3) if (due := self.on(today + timedelta(days))) > moment)
