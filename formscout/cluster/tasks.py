"""The Celery application and its one task."""

import os
from base64 import b64decode, b64encode
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from crawler.home import database_url
from crawler.runs.shares import start_child
from recognition.errors import InputError
from storage.crawl import leases, runs
from storage.crawl.liveness import SILENCE_MEANS_DEATH
from storage.database import Database
from storage.errors import StorageError
from storage.schema import now

TASK = "formscout.crawl_share"
# Redis hands a task to another worker once it has gone unacknowledged this long, whether or not the first is alive.
# So it is short, for a dead worker's sake, and a copy that finds its share in good hands stands by.
_VISIBILITY_SECONDS = 60
_STAND_BY_SECONDS = 10


def new_celery() -> Any:
    if not find_spec("celery"):
        raise InputError("a cluster needs Formscout's `cluster` extra, which is not installed")
    broker = os.environ.get("FORMSCOUT_BROKER", "")
    if not broker.startswith(("redis://", "rediss://")):
        raise InputError("a cluster needs FORMSCOUT_BROKER, a Redis URL such as redis://broker.example:6379/0")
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
        broker_transport_options={"visibility_timeout": _VISIBILITY_SECONDS, "socket_connect_timeout": 5},
    )
    retries = {"autoretry_for": (StorageError, ChildProcessError), "retry_backoff": 2, "retry_backoff_max": 30}
    celery.task(name=TASK, bind=True, max_retries=None, **retries)(crawl_share)
    return celery


def crawl_share(task: Any, run_id: int, share: int, topic_files: dict[str, str]) -> None:
    database = Database(database_url())
    with database.read() as connection:
        run = runs.get_run(connection, run_id)
        holders = [w for w in leases.list_workers(connection) if (w.run_id, w.share) == (run_id, share)]
    database.close()
    if run.reason or (now() - run.started_at).total_seconds() > run.options["max_time"]:
        return
    if any(now() - holder.alive_at < SILENCE_MEANS_DEATH for holder in holders):
        raise task.retry(countdown=_STAND_BY_SECONDS)
    with TemporaryDirectory() as topics:
        _unpack(topic_files, Path(topics, run.topic))
        child = start_child(database_url(), run_id, share, Path(topics))  # a new process, for a new reactor
        child.join()
    if child.exitcode:
        raise ChildProcessError(f"the crawl of share {share} ended with status {child.exitcode}")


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
