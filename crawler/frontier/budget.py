"""A run's budgets of pages and renders, which its workers share."""

import math
from typing import Any

from crawler.options import CrawlOptions
from storage.crawl import leases, runs
from storage.crawl.frontier import QueuedPage
from storage.database import Connection

_LARGEST_ALLOWANCE = 200


class Budget:
    """Each worker sets an allowance aside before it spends it, so that together they never exceed --max-pages."""

    def __init__(self, worker: leases.Worker, options: CrawlOptions) -> None:
        self.is_spent = False
        self._worker = worker
        self._options = options
        self._allowance = 0
        self._run_renders = 0
        self._fetches = self._renders = 0  # since the last commit

    def allows(self, page: QueuedPage | None) -> bool:
        return self._allowance > 0 or self.exempts(page)

    def exempts(self, page: QueuedPage | None) -> bool:
        """A night's re-checks and revisits are made whatever the budget."""
        return self._options.nightly and page is not None and bool(page.duty)

    @property
    def needs_renewal(self) -> bool:
        return self._allowance <= 0 and self._fetches > 0 and not self.is_spent

    @property
    def renders_left(self) -> int:
        return self._options.render_budget - self._run_renders - self._renders

    def count_fetches(self, count: int) -> None:
        self._fetches += count
        self._allowance -= count

    def count_render(self) -> None:
        self._renders += 1

    def report(self, connection: Connection) -> Any:
        """Add what was spent to the run's record. Gives the run's `fetches`, `renders` and `reason`."""
        run = runs.add_counts(connection, self._worker.run_id, self._fetches, self._renders)
        self._run_renders = run.renders
        self._fetches = self._renders = 0
        return run

    def renew(self, connection: Connection, run_fetches: int, has_sites: bool) -> None:
        """Take a new allowance. That is also the worker's heartbeat."""
        left = self._options.page_budget - run_fetches
        self.is_spent = left <= 0
        if self._worker.shares > 1:
            left -= runs.allowed_to_others(connection, self._worker.run_id, self._worker.id)
        share = math.ceil(left / self._worker.shares) if has_sites else 0
        self._allowance = max(0, min(share, _LARGEST_ALLOWANCE))
        leases.beat(connection, self._worker, self._allowance)
