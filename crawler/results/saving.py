"""Forms that were recognised outside a crawl, stored as results. Nightly runs then re-check them like any other."""

from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from crawler.results.sightings import sighting_of
from crawler.urls import host_of, normalise, site_of
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict, Verdict
from storage.crawl.sightings import Occasion, Place, record_sightings
from storage.database import Database
from storage.schema import now


def save_matches(database: Database, topic: Topic, url: str, page: Page, verdict: Verdict) -> int:
    """Gives how many results are new."""
    return _save(database, topic, url, page, verdict, verdict.forms)


def save_form(database: Database, topic: Topic, url: str, page: Page, verdict: Verdict, form: FormVerdict) -> int:
    """Store this form whatever its score, beside the page's matches."""
    return _save(database, topic, url, page, verdict, [form, *verdict.forms])


def _save(
    database: Database, topic: Topic, url: str, page: Page, verdict: Verdict, forms: Sequence[FormVerdict]
) -> int:
    if address := normalise(url):
        place = Place(topic.name, site_of(address), host_of(address), address)
    else:  # a file is a site of its own, which no crawl visits
        name = unquote(urlsplit(url).path)
        place = Place(topic.name, name, name, url)
    seen = [sighting_of(place.url, page, verdict, form) for form in forms]
    with database.write() as connection:
        return record_sightings(connection, place, seen, Occasion(now()))
