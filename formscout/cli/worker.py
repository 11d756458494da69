"""`formscout worker`."""

import os
import socket
from typing import Annotated

from typer import Option

from crawler.home import database_url
from formscout.cli import new_app
from formscout.cluster import new_celery
from storage.database import Database

app = new_app()


@app.command()
def worker(
    processes: Annotated[
        int | None, Option(min=1, max=256, metavar="N", help="Shares to crawl at once.  [default: one for each core]")
    ] = None,
) -> None:
    """Crawl for the runs that are started with --cluster. Needs FORMSCOUT_BROKER and FORMSCOUT_DB."""
    celery = new_celery()
    Database(database_url()).close()  # a wrong address is told now, not at the first task
    # Threads will do: a task only waits for the process that it starts.
    pool = ["--pool=threads", f"--concurrency={processes or os.cpu_count() or 1}"]
    name = f"--hostname=formscout-{os.getpid()}@{socket.gethostname()}"
    celery.worker_main(["worker", *pool, name, "--loglevel=INFO", "--without-gossip", "--without-mingle"])
