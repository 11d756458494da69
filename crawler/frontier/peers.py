"""The other crawl processes on this database: freeing the sites of dead ones, and waiting for live ones."""

from datetime import timedelta
from typing import Any

from storage.crawl import leases
from storage.crawl.liveness import Liveness
from storage.database import Connection
from storage.schema import now

_WAIT_FOR_PEERS_TO_START = timedelta(seconds=10)


def dismiss_dead(connection: Connection, liveness: Liveness, rest: float, but: str = "") -> list[Any]:
    """Return the workers that remain. What a dead one last asked of its hosts is unknown, so they `rest` seconds."""
    alive = []
    for worker in leases.list_workers(connection):
        if worker.id == but or liveness.is_alive(worker.id, worker.alive_at):
            alive.append(worker)
        else:
            leases.dismiss(connection, worker.id, now() + timedelta(seconds=rest))
            liveness.forget(worker.id)
    return alive


class Peers:
    def __init__(self, connection: Connection, worker: leases.Worker, liveness: Liveness) -> None:
        self._worker = worker
        self._liveness = liveness
        self._started_at = now()
        self._lock = liveness.hold(worker.id)
        leases.enrol(connection, worker)

    def dismiss_dead(self, connection: Connection, rest: float) -> None:
        dismiss_dead(connection, self._liveness, rest, but=self._worker.id)

    def sign_off(self, connection: Connection) -> None:
        leases.dismiss(connection, self._worker.id, now())

    def leave(self, has_signed_off: bool) -> None:
        """Otherwise the freed lock stays, and tells the next crawl that this worker is dead."""
        self._lock.release()
        if has_signed_off:
            self._liveness.forget(self._worker.id)

    def may_bring_work(self, connection: Connection, budget_is_spent: bool) -> bool:
        """Whether work may yet come: from a site that is free, from a worker that may be dead, or from a peer."""
        worker = self._worker
        above = 1 if budget_is_spent else 0  # then only re-checks count
        shares_with_work = leases.shares_with_work(connection, worker.topic, worker.run_id, worker.shares, above)
        others = [w for w in leases.list_workers(connection) if w.topic == worker.topic and w.id != worker.id]
        if worker.share in shares_with_work or any(map(self._may_be_dead, others)):
            return True
        if budget_is_spent:
            return False
        if shares_with_work and now() - self._started_at < _WAIT_FOR_PEERS_TO_START:
            return True
        return any(w.run_id == worker.run_id and (w.busy or w.share in shares_with_work) for w in others)

    def _may_be_dead(self, other: Any) -> bool:
        has_shown_life = other.alive_at > self._started_at or self._liveness.is_held(other.id)
        return bool(other.busy) and not has_shown_life
