"""`formscout db`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from formscout.cli import new_app
from formscout.output.terminal import tell
from recognition.errors import InputError

app = new_app()


@app.callback()
def db() -> None:
    """Look after the database."""


@app.command()
def copy(
    databases: Annotated[
        list[str],
        Argument(metavar="[SOURCE] TARGET", help="URLs or SQLite files. The source defaults to the one in use."),
    ],
) -> None:
    """Copy a whole database into an empty one, as from SQLite into PostgreSQL."""
    from crawler.home import database_url
    from storage.copying import copy_database

    if len(databases) > 2:
        raise InputError("give the target, or the source and the target")
    *source, target = (name if "://" in name else f"sqlite:///{Path(name).absolute()}" for name in databases)
    counts = copy_database(source[0] if source else database_url(), target)
    tell(f"Copied {sum(counts.values()):,} rows, {counts['results']:,} of them results. Set FORMSCOUT_DB to use them.")
