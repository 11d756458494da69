"""What cron or systemd must know to run the nightly crawl as this shell would."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from crawler.home import home
from recognition.errors import InputError

_CARRIED = re.compile(r"FORMSCOUT_\w+|(?i:(https?|no)_proxy)|SSL_CERT_(FILE|DIR)|PYTHONPATH|PLAYWRIGHT_BROWSERS_PATH")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|NOTIFY")
_PASSWORD = re.compile(r"^((?:[\w+]+://)?+[^:/]*):.*@")
_SECRET_PARAMETER = re.compile(r"(?<=[?&])\w*(key|token|password)=[^&]*", re.IGNORECASE)
_SYSTEM_PATH = ("/usr/bin", "/bin")


def nightly_command(options: Sequence[str]) -> list[str]:
    # -P: a crawler/ or storage/ in the working folder must not stand in for ours.
    return [sys.executable, "-P", "-m", "formscout", "nightly", *options]


@dataclass(frozen=True)
class Job:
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

    def about_keys(self) -> list[str]:
        lines = [
            "# Keys and passwords, such as FORMSCOUT_QIANFAN_KEY, go in this file as NAME='value' lines (chmod 600):",
            f"#   {self.keys_file}",
        ]
        if self.secrets:
            lines.append(f"# Put these there now, as their secrets are left out below: {', '.join(self.secrets)}")
        return lines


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
