"""Crawling a run's shares side by side, each in a process of its own."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Collection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from crawler.frontier.reasons import Reason
from crawler.home import learned_topics
from crawler.runs.interrupts import hold_signals, signals_held
from crawler.runs.work import Ending, crawl_share
from storage.crawl import leases, runs
from storage.database import Connection, Database
from storage.errors import StorageError

_IDLE_ROUNDS = 3
_STOPPING_SECONDS = 10


def crawl_in_rounds(database: Database, run_id: int, count: int, crawl: Callable[[Collection[int]], None]) -> Ending:
    """A share may end before another sends it links, or die, so rounds follow until none has work."""
    shares, fetches, idle_rounds = set(range(count)), 0, 0
    try:
        while idle_rounds < _IDLE_ROUNDS:
            crawl(shares)
            with database.read() as connection:
                run = runs.get_run(connection, run_id)
                shares = unfinished_shares(connection, run)
            if run.reason or not shares:
                spent = run.fetches >= run.options["max_pages"]
                return Ending(run.reason or (Reason.MAX_PAGES if spent else Reason.FINISHED), run.error)
            idle_rounds, fetches = (idle_rounds + 1 if run.fetches == fetches else 0), run.fetches
    except KeyboardInterrupt:
        try:
            _stop(database, run_id, Ending(Reason.INTERRUPTED))
        except StorageError:
            for child in multiprocessing.active_children():
                child.kill()  # it can neither hear of the end nor commit
            raise
        for child in multiprocessing.active_children():
            child.join(_STOPPING_SECONDS)
        return Ending(Reason.INTERRUPTED)
    return Ending(Reason.FAILED, "no worker crawled its share: none is running, or its messages say why")


def unfinished_shares(connection: Connection, run: Any) -> set[int]:
    """Those with sites to crawl within the budget, and those whose worker has not signed off."""
    spent = run.fetches >= run.options["max_pages"]
    shares = {worker.share for worker in leases.list_workers(connection) if worker.run_id == run.id}
    if spent and run.kind != "nightly":
        return shares
    return shares | leases.shares_with_work(connection, run.topic, run.id, run.options["workers"], above=int(spent))


def crawl_in_children(database: Database, url: str, run_id: int, shares: Collection[int]) -> None:
    database.close()  # a connection must not cross a fork; the next use opens another
    with signals_held():
        children = [start_child(url, run_id, share, learned_topics()) for share in shares]
    for child in children:
        child.join()


def start_child(url: str, run_id: int, share: int, topics: Path) -> BaseProcess:
    # A fork saves a second of imports, but is safe only while there is one thread.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
    child: BaseProcess = context.Process(target=_crawl_as_child, args=(url, run_id, share, topics))
    child.start()
    return child


def _crawl_as_child(url: str, run_id: int, share: int, topics: Path) -> None:
    """What ends the whole run, such as its deadline or a failure, is passed on to the others."""
    hold_signals()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        database = Database(url)
        ending = crawl_share(database, run_id, share, topics)
        if ending.reason in (Reason.FAILED, Reason.MAX_TIME):
            _stop(database, run_id, ending)
    except StorageError as error:
        sys.exit(f"formscout: {error}")


def _die_with_parent() -> None:
    """An orphan would keep its sites from the crawl that is started in the killed one's place."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _stop(database: Database, run_id: int, ending: Ending) -> None:
    with database.write() as connection:
        runs.stop_run(connection, run_id, *ending)
