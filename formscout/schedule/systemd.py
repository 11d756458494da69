"""The nightly crawl as a service and a timer of the user's systemd."""

import os
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from formscout.schedule.clock import Nights
from formscout.schedule.job import Job

_CALENDAR_CYCLE = 28 * 366  # days, after which dates fall on the same weekdays again


def systemd_units(job: Job, nights: Nights, name: str) -> str:
    keys_pattern = re.sub(r"([\\*?\[])", r"\\\1", str(job.keys_file))  # systemd reads this path as a glob
    return "\n".join(
        [
            "# Formscout's nightly crawl. Save the two files below, then:",
            f"#   systemctl --user enable --now {name}.timer",
            "#   loginctl enable-linger    (so that it runs while you are logged out)",
            *job.about_keys(),
            "",
            f"# ~/.config/systemd/user/{name}.service",
            "[Unit]",
            "Description=Formscout's nightly crawl",
            "",
            "[Service]",
            "Type=oneshot",
            f"WorkingDirectory={_literal(str(job.folder))}",
            *(f"Environment={_quote(f'{variable}={value}')}" for variable, value in job.variables.items()),
            f"EnvironmentFile=-{_literal(keys_pattern)}",
            f"ExecStart={' '.join(_quote(word).replace('$', '$$') for word in job.command)}",
            "",
            f"# ~/.config/systemd/user/{name}.timer",
            "[Unit]",
            "Description=Start Formscout's nightly crawl",
            "",
            "[Timer]",
            *_calendar(nights),
            "Persistent=true",
            "",
            "[Install]",
            "WantedBy=timers.target",
        ]
    )


def _calendar(nights: Nights) -> list[str]:
    chosen = getattr(nights.zone, "key", None) if "TZ" in os.environ else None  # systemd has the system's zone only
    zone = f" {chosen}" if chosen else ""
    lines = [f"OnCalendar=*-*-* {nights.at:%H:%M:%S}{zone}"]
    if skipped := _stand_ins(nights):
        lines.append("# For the night when the clocks skip that time, which systemd would leave out:")
        lines += [f"OnCalendar={moment}{zone}" for moment in skipped]
    return lines


def _stand_ins(nights: Nights) -> list[str]:
    """Such as `Sun *-03-25..31 03:00:00`, for 02:00 in most of Europe."""
    today = datetime.now(UTC).date()
    found = defaultdict(list)
    for days in range(_CALENDAR_CYCLE):
        wanted = datetime.combine(today + timedelta(days), nights.at, nights.zone)
        real = wanted.astimezone(UTC).astimezone(nights.zone)
        if real.time() != nights.at:
            found[f"{real:%a *-%m}", f"{real:%H:%M:%S}"].append(real.day)
    return [f"{month}-{min(days):02}..{max(days):02} {at}" for (month, at), days in found.items()]


def _literal(text: str) -> str:
    return text.replace("%", "%%")


def _quote(word: str) -> str:
    if re.fullmatch(r"[\w@+=:,./-]+", word, re.ASCII):
        return word
    escaped = _literal(word).replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
