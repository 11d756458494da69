"""Forms that were recognised outside a crawl, stored as results. Nightly runs then re-check them like any other."""

from collections.abc import Sequence
from datetime import datetime
from urllib.parse import unquote, urlsplit

from crawler.changes.identity import find_twin
from crawler.changes.landmarks import landmarks_of
from crawler.changes.outline import same_mode
from crawler.changes.recording import sighting_columns
from crawler.changes.routes import OWN
from crawler.changes.scopes import SeedScopes, plain_host
from crawler.results.reading import form_of
from crawler.urls import normalise
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict, Verdict
from storage import outcomes, reviews
from storage.crawl import evidence, offers, rechecks, results
from storage.crawl.evidence import Observation, Origin
from storage.crawl.offers import Offer
from storage.crawl.results import LIVE, Event, Form
from storage.database import Connection, Database
from storage.events import Code
from storage.schema import now


def save_matches(database: Database, topic: Topic, url: str, page: Page, verdict: Verdict) -> int:
    """Return how many results are new."""
    return _save(database, topic, url, page, verdict, verdict.forms, Code.FOUND)


def save_form(database: Database, topic: Topic, url: str, page: Page, verdict: Verdict, form: FormVerdict) -> int:
    """Store a form that a person has marked as right, whatever its score."""
    return _save(database, topic, url, page, verdict, [form], Code.RECOGNISED)


def _save(
    database: Database, topic: Topic, url: str, page: Page, verdict: Verdict, forms: Sequence[FormVerdict], code: Code
) -> int:
    """A saved page may be old, so it changes no result that a crawl can re-check."""
    address, added = normalise(url), 0
    # A file is a site of its own, which no crawl visits.
    place: Form = {} if address else dict.fromkeys(("site", "host"), unquote(urlsplit(url).path))
    stored: list[Form] = [form_of(address or url, page, verdict, form) | place for form in forms]
    if not stored:
        return 0
    with database.write() as connection:
        known = results.results_at(connection, topic.name, stored[0]["site"], stored[0]["url"])
        for form in stored:
            same = next((one for one in known if not one.outline or same_mode(one.outline, form["outline"])), None)
            if same:
                known.remove(same)
                if not address:
                    results.describe_result(connection, results.get_result(connection, same.id), form)
            elif not (address and find_twin(connection, topic.name, SeedScopes({}), form)):
                _add(connection, topic.name, page, form, code)
                kept = form["host"], form["fingerprint"], form["url"], form["title"], form["score"], verdict.threshold
                reviews.keep_doubt(connection, topic.name, reviews.Doubt(*kept, page.html))
                added += 1
    return added


def _add(connection: Connection, topic: str, page: Page, form: Form, code: Code) -> None:
    url, at = form["url"], now()
    result = results.add_result(connection, topic, form, at, settled=True)
    own = _own_offers(connection, topic, form, result.id, at) if url.startswith("http") else []
    offers.save_offers(connection, topic, own)
    results.add_events(connection, [Event(result.id, code, url, seeds=[offer.seed for offer in own])], at, None)
    if not url.startswith("http"):
        return
    if evidence.get_observation(connection, topic, url) is None:
        observation = Observation(url, plain_host(url), outcomes.OK, at)
        observation.title, observation.links, observation.texts = landmarks_of(page, url)
        evidence.save_observation(connection, topic, observation, is_new=True)
    sighted = {"topic": topic, "url": url, "host": plain_host(url), "result_id": result.id, "first_seen": at}
    evidence.add_sighting(connection, **sighted, **sighting_columns(form) | {"form": None}, origin=Origin.DISCOVERED)
    rechecks.forget_validators(connection, form["host"], url)


def _own_offers(connection: Connection, topic: str, form: Form, result_id: int, at: datetime) -> list[Offer]:
    """Offers through a frame, a link or a redirect wait for the end of the next run."""
    url = form["url"]
    scopes = SeedScopes({seed: seed for seed in offers.seeds_near(connection, topic, form["site"])})
    return [
        Offer(seed, result_id, url, url, [url], OWN, scopes.vendor(seed, url, form["action"]), LIVE, at, at)
        for seed in sorted(scopes.owners(url))
    ]
