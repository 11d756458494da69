"""A run's progress on a terminal. It is read from the database, so it covers every worker, near or far."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from formscout.output.terminal import printable
from storage.database import Database
from storage.errors import StorageError
from storage.queries.runs import found_since, get_run

_REFRESH_SECONDS = 0.5


@contextmanager
def showing_progress(database_url: str, run_id: int) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=(database_url, run_id, done), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _watch(database_url: str, run_id: int, done: threading.Event) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    progress = Progress(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
    with progress, suppress(StorageError):  # the crawl itself reports a lost database
        task, database = progress.add_task("starting"), Database(database_url)
        shown = last_id = 0
        while not done.wait(_REFRESH_SECONDS) and (run := get_run(database, run_id)):
            for find in found_since(database, run["topic"], run["started_at"], last_id):
                console.print(printable(f"found {find['url']}  {find['title']}"), no_wrap=True, overflow="ellipsis")
                shown, last_id = shown + 1, find["id"]
            rate = run["fetches"] / max(run["seconds"], 1)
            told = f"pages: {run['fetches']:,} ({rate:.1f}/s), new forms: {shown:,}, not read: {run['failed']:,}"
            progress.update(task, description=told, completed=run["fetches"], total=run["max_pages"])
