"""A run's shares as Celery tasks: the leader that sends them and waits, and the task that a worker does."""

import math
import os
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import urlsplit

from crawler.frontier.peers import dismiss_dead
from crawler.frontier.reasons import Reason
from crawler.home import database_url, locks
from crawler.runs.shares import start_child, unfinished_shares
from recognition.errors import InputError
from recognition.extras import require_extra
from recognition.topics.topic import Topic
from storage.connections import with_escaped_password
from storage.crawl import leases, runs
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.errors import StorageError
from storage.schema import now

_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 15  # for a task to be taken up, before it is taken for lost with the broker's memory
_ANSWER_SECONDS = 2
TASK = "formscout.crawl_share"
# Redis hands a task to another worker once it has gone unacknowledged this long, whether or not the first is alive.
# So it is short, for a dead worker's sake, and a copy that finds its share in good hands stands by.
_VISIBILITY_SECONDS = 60
_STAND_BY_SECONDS = 10
_LONGEST_OUTAGE = 60  # seconds
_Result = TypeVar("_Result")


class Cluster:
    """The workers that answer at the broker, as the leader of a run sees them."""

    def __init__(self, database: Database, topic: Topic) -> None:
        self._celery = new_celery()
        self._database = database
        self._liveness = Liveness(locks())
        self._topic_files = _pack(topic.folder)
        with _broker_errors():
            with self._celery.connection() as connection:
                connection.ensure_connection(max_retries=1)
            workers = self._celery.control.inspect(timeout=_ANSWER_SECONDS).stats() or {}
        self.slots = sum(int(stats["pool"]["max-concurrency"]) for stats in workers.values())

    def crawl(self, run_id: int, shares: Collection[int]) -> None:
        """Send these shares, and wait until no worker is crawling for the run."""
        with suppress(ConnectionError), _broker_errors():  # a broker that is restarting gets the next round
            for share in shares:
                self._celery.send_task(TASK, (run_id, share, self._topic_files))
        give_up_at = time.monotonic() + _PATIENCE_SECONDS
        seconds_left = math.inf
        while time.monotonic() < give_up_at or self._is_busy():
            time.sleep(_POLL_SECONDS)
            run, is_crawling, has_work = _patiently(partial(self._look, run_id), seconds_left)
            if not is_crawling and not has_work:
                return
            seconds_left = run.options["max_time"] + _ANSWER_SECONDS - (now() - run.started_at).total_seconds()
            if seconds_left < 0:
                with self._database.write() as connection:
                    runs.stop_run(connection, run_id, Reason.MAX_TIME)
                return
            if is_crawling:
                give_up_at = time.monotonic() + _PATIENCE_SECONDS / 3

    def _look(self, run_id: int) -> tuple[Any, bool, bool]:
        """Return the run, whether any worker is crawling its sites, and whether it has work left."""
        with self._database.read() as connection:
            run = runs.get_run(connection, run_id)
            workers = [worker for worker in leases.list_workers(connection) if worker.topic == run.topic]
            has_work = not run.reason and bool(unfinished_shares(connection, run))
        if not all(self._liveness.is_alive(worker.id, worker.alive_at) for worker in workers):
            with self._database.write() as connection:
                dismiss_dead(connection, self._liveness, run.options["delay"])
            return self._look(run_id)
        # The workers of a run that has lost its leader still hold sites, which this run must not take for done.
        is_crawling = any(worker.run_id == run_id or (worker.busy and not run.reason) for worker in workers)
        return run, is_crawling, has_work

    def _is_busy(self) -> bool:
        """Whether the workers are at other tasks, behind which these may be waiting."""
        with suppress(ConnectionError), _broker_errors():
            return any((self._celery.control.inspect(timeout=_ANSWER_SECONDS).active() or {}).values())
        return False


@contextmanager
def _broker_errors() -> Iterator[None]:
    from kombu.exceptions import OperationalError
    from redis import RedisError

    try:
        yield
    except (OperationalError, RedisError) as error:
        raise ConnectionError(f"cannot reach the broker: {error}") from None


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
    """Crawl one share in a child process, or stand by if a live worker holds it."""
    run, is_held = _patiently(partial(_free_share, run_id, share))
    if run.reason or (now() - run.started_at).total_seconds() > run.options["max_time"]:
        return
    if is_held:
        raise task.retry(countdown=_STAND_BY_SECONDS)
    with TemporaryDirectory() as topics:
        _unpack(topic_files, Path(topics, run.topic))
        child = start_child(database_url(), run_id, share, Path(topics))  # a new process, for a new reactor
        child.join()
    _patiently(partial(_free_share, run_id, share))  # only this machine knows at once that the child has died
    if child.exitcode:
        raise ChildProcessError(f"the crawl of share {share} ended with status {child.exitcode}")


def _free_share(run_id: int, share: int) -> tuple[Any, bool]:
    """Dismiss the dead workers. Return the run, and whether a live worker holds the share."""
    with closing(Database(database_url())) as database, database.write() as connection:
        run = runs.get_run(connection, run_id)
        alive = dismiss_dead(connection, Liveness(locks()), run.options["delay"])
        return run, any((worker.run_id, worker.share) == (run_id, share) for worker in alive)


def _pack(folder: Path) -> dict[str, str]:
    """Return a topic's files as text. They travel with the task, so that workers need no shared disk."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): b64encode(file.read_bytes()).decode() for file in files}


def _unpack(files: dict[str, str], folder: Path) -> None:
    for name, content in files.items():
        file = (folder / name).resolve()
        if not file.is_relative_to(folder.resolve()):
            raise ValueError(f"a topic's file lies outside its folder: {name}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b64decode(content))


def _patiently(use_database: Callable[[], _Result], seconds: float = _LONGEST_OUTAGE) -> _Result:
    """Call `use_database` until it works, for at most a minute or `seconds`. Then raise its StorageError.

    The leader and the workers wait equally long, so that neither goes on alone.
    """
    give_up_at = time.monotonic() + min(seconds, _LONGEST_OUTAGE)
    while True:
        try:
            return use_database()
        except StorageError:
            if time.monotonic() >= give_up_at:
                raise
            time.sleep(1)
