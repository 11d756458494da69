"""Where this installation keeps its data."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    chosen = os.environ.get("FORMSCOUT_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("formscout", appauthor=False)


def database_url() -> str:
    return os.environ.get("FORMSCOUT_DB") or f"sqlite:///{home() / 'formscout.db'}"


def learned_topics() -> Path:
    return home() / "topics"


def locks() -> Path:
    return home() / "locks"
