"""Sending a run's shares to the workers, and waiting for them."""

import math
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from crawler.frontier.peers import dismiss_dead
from crawler.frontier.reasons import Reason
from crawler.home import locks
from crawler.runs.shares import unfinished_shares
from formscout.cluster.outages import patiently
from formscout.cluster.tasks import TASK, new_celery, pack
from recognition.topics.topic import Topic
from storage.crawl import leases, runs
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.schema import now

_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 15  # for a task to be taken up, before it is taken for lost with the broker's memory
_ANSWER_SECONDS = 2


class Cluster:
    def __init__(self, database: Database, topic: Topic) -> None:
        self._celery = new_celery()
        self._database = database
        self._liveness = Liveness(locks())
        self._topic_files = pack(topic.folder)
        with _broker_errors():
            with self._celery.connection() as connection:
                connection.ensure_connection(max_retries=1)
            workers = self._celery.control.inspect(timeout=_ANSWER_SECONDS).stats() or {}
        self.slots = sum(int(stats["pool"]["max-concurrency"]) for stats in workers.values())

    def crawl(self, run_id: int, shares: Collection[int]) -> None:
        """One round: it ends when no worker is crawling for the run."""
        with suppress(ConnectionError), _broker_errors():  # a broker that is restarting gets the next round
            for share in shares:
                self._celery.send_task(TASK, (run_id, share, self._topic_files))
        give_up_at = time.monotonic() + _PATIENCE_SECONDS
        seconds_left = math.inf
        while time.monotonic() < give_up_at or self._is_busy():
            time.sleep(_POLL_SECONDS)
            run, is_crawling, has_work = patiently(partial(self._look, run_id), seconds_left)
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
