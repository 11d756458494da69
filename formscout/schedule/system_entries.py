"""The nightly crawl as a line of a crontab, or as a service and a timer of the user's systemd."""

import os
import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Self

from jinja2 import Environment, PackageLoader

from crawler.home import home
from formscout.schedule.timer import Nights
from recognition.errors import InputError

_CARRIED = re.compile(r"FORMSCOUT_\w+|(?i:(https?|no)_proxy)|SSL_CERT_(FILE|DIR)|PYTHONPATH|PLAYWRIGHT_BROWSERS_PATH")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|NOTIFY")
_PASSWORD = re.compile(r"^((?:[\w+]+://)?+[^:/]*):.*@")
_SECRET_PARAMETER = re.compile(r"(?<=[?&])\w*(key|token|password)=[^&]*", re.IGNORECASE)
_SYSTEM_PATH = ("/usr/bin", "/bin")
MAX_COMMAND_BYTES = 998  # Debian's cron takes no more
_TEMPLATES = Environment(loader=PackageLoader("formscout.schedule", "jinja"), trim_blocks=True)
_CALENDAR_CYCLE = 28 * 366  # days, after which dates fall on the same weekdays again


def nightly_command(options: Sequence[str]) -> list[str]:
    # -P: a crawler/ or storage/ in the working folder must not stand in for ours.
    return [sys.executable, "-P", "-m", "formscout", "nightly", *options]


@dataclass(frozen=True)
class NightlyJob:
    """What cron or systemd must know to run the nightly crawl as this shell would."""

    command: list[str]
    folder: Path  # where relative paths among the options start
    home: Path
    variables: dict[str, str]  # with no secret in them
    secrets: list[str]  # the names of those that belong in the keys file

    @classmethod
    def here(cls, options: Sequence[str]) -> Self:
        carried = {name: value for name, value in sorted(os.environ.items()) if value and _CARRIED.fullmatch(name)}
        keys = [name for name in carried if _SECRET_NAME.search(name)]
        logins = [name for name, value in carried.items() if _has_login(name, value) and name not in keys]
        # Without its login a proxy refuses, where without the proxy the crawl would go out unnoticed.
        variables = {name: value for name, value in carried.items() if name not in keys}
        variables |= {name: _without_secrets(carried[name]) for name in logins}
        variables |= {"FORMSCOUT_HOME": str(home())} | _browser_path()
        job = cls(nightly_command(options), Path.cwd(), home(), variables, keys + logins)
        if re.search(r"[\x00-\x1f]", "".join([*job.command, str(job.folder), *variables.values()])):
            raise InputError("an option, folder or variable holds a line break or tab, which an entry cannot carry")
        return job

    @property
    def keys_file(self) -> Path:
        return self.home / "keys.env"


def _has_login(name: str, value: str) -> bool:
    is_address = ("://" in value and not value.startswith("sqlite")) or name.lower() in ("http_proxy", "https_proxy")
    return is_address and _without_secrets(value) != value


def _without_secrets(address: str) -> str:
    return _SECRET_PARAMETER.sub("", _PASSWORD.sub(r"\1@", address))


def _browser_path() -> dict[str, str]:
    """cron's and systemd's PATH is short, and may lack the folder of the browser that renders pages."""
    folders = [
        folder for folder in os.get_exec_path() if folder not in _SYSTEM_PATH and any(Path(folder).glob("*chrom*"))
    ]
    return {"PATH": os.pathsep.join([*folders, *_SYSTEM_PATH])} if folders else {}


def cron_entry(job: NightlyJob, at: time) -> str:
    steps = [
        "set -a",
        " ".join(f"{name}={_cron_word(value)}" for name, value in job.variables.items()),
        'mkdir -p "$FORMSCOUT_HOME"',
        'exec >>"$FORMSCOUT_HOME/nightly.log" 2>&1',
        f'keys="$FORMSCOUT_HOME/{job.keys_file.name}"',
        '[ ! -e "$keys" ] || . "$keys"',
        f"cd {_cron_word(str(job.folder))} && {' '.join(map(_cron_word, job.command))}",
    ]
    command = "; ".join(steps)
    if len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise InputError(
            f"the entry would pass cron's limit of {MAX_COMMAND_BYTES} bytes; "
            f"move variables to {job.keys_file} and unset them here, or use --print systemd"
        )
    return _TEMPLATES.get_template("crontab").render(job=job, at=at, command=command)


def _cron_word(word: str) -> str:
    """Quote for cron, which ends the command at a bare %, and then for the shell."""
    # Crons differ on what a backslash does to the next one; a pair of quotes between them settles it.
    return shlex.quote(word).replace("\\", "\\''").replace("%", "\\%")


def systemd_units(job: NightlyJob, nights: Nights, name: str) -> str:
    keys_pattern = re.sub(r"([\\*?\[])", r"\\\1", str(job.keys_file))  # systemd reads this path as a glob
    zone = getattr(nights.zone, "key", None) if "TZ" in os.environ else None  # systemd has the system's zone only
    return _TEMPLATES.get_template("systemd").render(
        job=job,
        name=name,
        folder=_literal(str(job.folder)),
        variables=[_systemd_word(f"{variable}={value}") for variable, value in job.variables.items()],
        keys_pattern=_literal(keys_pattern),
        command=" ".join(_systemd_word(word).replace("$", "$$") for word in job.command),
        at=nights.at,
        stand_ins=_stand_ins(nights),
        zone=f" {zone}" if zone else "",
    )


def _stand_ins(nights: Nights) -> list[str]:
    """Return the moments that stand in for a time that the clocks skip, such as `Sun *-03-25..31 03:00:00`."""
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


def _systemd_word(word: str) -> str:
    if re.fullmatch(r"[\w@+=:,./-]+", word, re.ASCII):
        return word
    escaped = _literal(word).replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
