"""The crawls that the pages start, and how far the current one is."""

import os
import signal
import sys
from collections import deque
from dataclasses import dataclass
from datetime import datetime
from subprocess import DEVNULL, Popen
from threading import Lock, Thread

from crawler.home import home, locks
from storage.crawl.liveness import Liveness
from storage.database import Database
from storage.queries.paging import Row, Window
from storage.queries.runs import RUNNING, page_of_runs
from storage.schema import now

_NO_FAILURE = (0, 130, -signal.SIGTERM)  # exit statuses of a crawl that ended, or was stopped


@dataclass(frozen=True)
class CrawlState:
    """What the pages say of a topic's crawl."""

    run: Row | None  # the latest, unless a newer one is about to begin
    is_busy: bool
    can_stop: bool  # this server started it
    is_stopping: bool
    failure: str | None  # the last words of a crawl that ended before its run began


class Crawls:
    """Runs crawls one after another, each as a `formscout` process of its own."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = Lock()
        self._commands: deque[list[str]] = deque()  # the first is running
        self._child: Popen[bytes] | None = None
        self._began_at: datetime | None = None
        self._is_stopping = False
        self._failure: str | None = None

    def start(self, topic: str, nightly: bool = False, only: list[str] | None = None) -> None:
        words = ["nightly" if nightly else "crawl", f"--topic={topic}", *(f"--only={seed}" for seed in only or ())]
        with self._lock:
            # A plain crawl that is running does not know of the rows that were added since it began.
            may_repeat_first = self._is_stopping or not (nightly or only)
            if words in list(self._commands)[may_repeat_first:]:
                return
            if not self._commands:
                self._begin(words)
            self._commands.append(words)

    def stop(self) -> None:
        """Drop the crawls that wait, and have the running one save its work and end."""
        with self._lock:
            while len(self._commands) > 1:
                self._commands.pop()
            if self._child and not self._is_stopping:  # a second signal would end it without saving
                self._is_stopping = True
                self._child.terminate()

    def state(self, topic: str | None) -> CrawlState:
        with self._lock:
            is_ours, is_stopping = bool(self._commands), self._is_stopping
            began_at, failure = self._began_at, self._failure
        run = next(iter(page_of_runs(self._database, topic, Window(1), Liveness(locks())).rows), None)
        has_begun = bool(run and began_at and run["started_at"] >= began_at)
        is_running = bool(run and run["reason"] == RUNNING)
        shown = run if has_begun or not is_ours else None
        return CrawlState(shown, is_ours or is_running, is_ours, is_stopping, None if has_begun else failure)

    def _begin(self, words: list[str]) -> None:
        settings = {name: value for name, value in os.environ.items() if name != "FORMSCOUT_TOKEN"}
        settings["FORMSCOUT_DB"] = self._database.engine.url.render_as_string(hide_password=False)
        command = [sys.executable, "-P", "-m", "formscout", *words]
        home().mkdir(parents=True, exist_ok=True)
        self._began_at, self._failure = now(), None
        with (home() / "crawl.log").open("wb") as log:
            # In a session of its own, so that Ctrl-C reaches it once, through `stop`.
            self._child = Popen(command, stdin=DEVNULL, stdout=log, stderr=log, env=settings, start_new_session=True)
        Thread(target=self._await, args=(self._child,), daemon=True).start()

    def _await(self, child: Popen[bytes]) -> None:
        status = child.wait()
        with self._lock:
            self._commands.popleft()
            self._child, self._is_stopping = None, False
            if self._commands:
                self._begin(self._commands[0])
            elif status not in _NO_FAILURE:
                last_words = (home() / "crawl.log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
                self._failure = last_words.removeprefix("formscout: ")
