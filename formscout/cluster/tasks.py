"""The Celery application and its one task."""

import os
from base64 import b64decode, b64encode
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from crawler.frontier.peers import dismiss_dead
from crawler.home import database_url, locks
from crawler.runs.shares import start_child
from formscout.cluster.outages import patiently
from recognition.errors import InputError
from recognition.extras import require_extra
from storage.connections.addresses import with_escaped_password
from storage.crawl import runs
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.schema import now

TASK = "formscout.crawl_share"
# Redis hands a task to another worker once it has gone unacknowledged this long, whether or not the first is alive.
# So it is short, for a dead worker's sake, and a copy that finds its share in good hands stands by.
_VISIBILITY_SECONDS = 60
_STAND_BY_SECONDS = 10


def new_celery() -> Any:
    require_extra("cluster", "a cluster")
    broker = _broker_url()
    if not database_url().startswith("postgres"):
        raise InputError("a cluster needs FORMSCOUT_DB, a PostgreSQL URL that every machine can reach")
    from celery import Celery

    celery = Celery("formscout", broker=broker)
    celery.conf.update(
        task_default_queue="formscout",
        task_acks_late=True,
        task_ignore_result=True,  # the database has the run's record
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        control_exchange="formscout",  # or other Celery apps' workers would answer, and be counted
        event_exchange="formscout-events",
        broker_transport_options={
            # Apps that share their list of unacknowledged tasks all get the shortest time-out among them.
            "global_keyprefix": "formscout:",
            "visibility_timeout": _VISIBILITY_SECONDS,
            "socket_connect_timeout": 5,
        },
    )
    retries = {"autoretry_for": (ChildProcessError,), "retry_backoff": 2, "retry_backoff_max": 30}
    celery.task(name=TASK, bind=True, max_retries=None, **retries)(crawl_share)
    return celery


def _broker_url() -> str:
    url = with_escaped_password(os.environ.get("FORMSCOUT_BROKER", ""))
    with suppress(ValueError):  # its message would quote a part of the URL
        if url.startswith(("redis://", "rediss://")) and urlsplit(url).port != 0:
            return url
    raise InputError("a cluster needs FORMSCOUT_BROKER, a Redis URL such as redis://broker.example:6379/0")


def crawl_share(task: Any, run_id: int, share: int, topic_files: dict[str, str]) -> None:
    """It waits for a database that is down only as long as the run's leader does, so that neither goes on alone."""
    run, is_held = patiently(partial(_free_share, run_id, share))
    if run.reason or (now() - run.started_at).total_seconds() > run.options["max_time"]:
        return
    if is_held:
        raise task.retry(countdown=_STAND_BY_SECONDS)
    with TemporaryDirectory() as topics:
        _unpack(topic_files, Path(topics, run.topic))
        child = start_child(database_url(), run_id, share, Path(topics))  # a new process, for a new reactor
        child.join()
    patiently(partial(_free_share, run_id, share))  # only this machine knows at once that the child has died
    if child.exitcode:
        raise ChildProcessError(f"the crawl of share {share} ended with status {child.exitcode}")


def _free_share(run_id: int, share: int) -> tuple[Any, bool]:
    """Dismiss the dead workers. Return the run, and whether a live worker holds the share."""
    with closing(Database(database_url())) as database, database.write() as connection:
        run = runs.get_run(connection, run_id)
        alive = dismiss_dead(connection, Liveness(locks()), run.options["delay"])
        return run, any((worker.run_id, worker.share) == (run_id, share) for worker in alive)


def pack(folder: Path) -> dict[str, str]:
    """A topic's files travel with the task, so that workers need no shared disk."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): b64encode(file.read_bytes()).decode() for file in files}


def _unpack(files: dict[str, str], folder: Path) -> None:
    for name, content in files.items():
        file = (folder / name).resolve()
        if not file.is_relative_to(folder.resolve()):
            raise ValueError(f"a topic's file lies outside its folder: {name}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b64decode(content))
