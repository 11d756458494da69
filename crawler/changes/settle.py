"""Turn a topic's evidence into results, offers and events, in the transaction that ends a run.

Settling reads only what is stored. So it makes no difference how many runs gathered the evidence, or how they ended.
"""

from copy import copy
from datetime import datetime

from crawler.changes.offer_changes import OfferChanges
from crawler.changes.result_changes import ResultChanges
from crawler.changes.settling import Settling
from storage.crawl import offers, results
from storage.database import Connection


def settle(
    connection: Connection, topic: str, run_id: int, now: datetime, is_complete: bool = True, was_offline: bool = False
) -> None:
    """A run that was cut short is not complete. It tells nothing, since a form that it missed may only have moved."""
    offers.drop_offers_without_seed(connection, topic)
    settling = Settling(connection, topic, now, was_offline)
    results_before = {result.id: copy(result) for result in settling.results.values()}
    offers_before = {key: copy(offer) for key, offer in _offers_by_key(settling).items()}
    if is_complete:
        ResultChanges(settling).settle()
        OfferChanges(settling).settle()
    else:
        OfferChanges(settling).add_first_offers()
    results.save_states(connection, [one for one in settling.results.values() if one != results_before.get(one.id)])
    changed = [offer for key, offer in _offers_by_key(settling).items() if offer != offers_before.get(key)]
    offers.save_offers(connection, topic, changed)
    offers.save_versions(connection, topic, settling.versions.changed_states())
    events = [event for event in settling.events if not settling.results[event.result_id].rejected]
    for event in events:
        event.seeds = event.seeds or settling.seeds_of(event.result_id)
    results.add_events(connection, events, now, run_id)


def _offers_by_key(settling: Settling) -> dict[tuple[str, int], offers.Offer]:
    return {(one.seed, one.result_id): one for found in settling.offers_of_result.values() for one in found}
