"""A progress bar, for as long as pages are being judged."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(status: Callable[[], str]) -> Iterator[Callable[[float], None]]:
    """Gives the function to call with the share that is done, from 0 to 1. Only a terminal is drawn on."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = BarColumn(20), TaskProgressColumn(), TimeRemainingColumn(), "{task.description}"
    # Rows bound for the same screen go above the bar; those bound for a pipe must stay in it.
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        task = progress.add_task("", total=1)
        yield lambda share: progress.update(task, completed=share, description=status())
