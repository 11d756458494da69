"""Commands for a page to show. Pasted into a new shell, they run this installation on this server's data."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from crawler.home import home
from storage.database import Database


def command_line(database: Database, *words: str) -> str:
    settings = [f"{name}={shlex.quote(value)}" for name, value in _settings(database).items()]
    return " ".join([*settings, shlex.join([*_program(), *words])])


def _settings(database: Database) -> dict[str, str]:
    settings = {}
    if os.environ.get("FORMSCOUT_HOME"):
        settings["FORMSCOUT_HOME"] = str(home())
    url = database.engine.url
    if url.get_backend_name() == "sqlite":
        file = Path(str(url.database)).absolute()
        if file != home() / "formscout.db" or os.environ.get("FORMSCOUT_DB"):
            settings["FORMSCOUT_DB"] = f"sqlite:///{file}"
    elif url.password is None and not url.query:  # a password is never shown, so then the shell must have the URL
        settings["FORMSCOUT_DB"] = str(url.set(drivername="postgresql"))
    return settings


def _program() -> list[str]:
    """The script's whole path, since a new shell has no virtual environment on its PATH."""
    script = shutil.which("formscout", path=Path(sys.executable).parent)
    return [script] if script else [sys.executable, "-m", "formscout"]
