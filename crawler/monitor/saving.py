"""Forms that were recognised outside a crawl, stored as results. Nightly runs then re-check them like any other."""

from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from crawler.monitor.scopes import SeedScopes
from recognition.findings import SeenForm
from recognition.forms.signature import branch_of, compare
from recognition.hosts import host_of, normalise, site_of
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict, Verdict
from storage import outcomes, reviews
from storage.crawl import observations, rechecks, results
from storage.crawl.observations import Observation
from storage.crawl.results import Event, Form, Result
from storage.database import Connection, Database
from storage.events import Code
from storage.schema import now
from storage.seeds import seeds_near
from storage.sites.answers import mark_stale

MAX_TITLE = 300


def form_of(url: str, page: Page, verdict: Verdict, form: FormVerdict, rendered: bool = False) -> Form:
    """Return the form as it is stored. A file is a site of its own, which no crawl visits."""
    is_on_the_web = url.startswith("http")
    site, host = (site_of(url), host_of(url)) if is_on_the_web else [unquote(urlsplit(url).path)] * 2
    judged = ("fingerprint", "score", "mode", "purpose", "action", "method", "fields", "evidence", "template", "tree")
    return {
        "url": url,
        "site": site,
        "host": host,
        "title": page.title[:MAX_TITLE],
        "language": verdict.language,
        "rendered": rendered,
        **{name: getattr(form, name) for name in judged},
        "description": form.description,
    }


def save_matches(database: Database, topic: Topic, url: str, page: Page, verdict: Verdict) -> int:
    """Return how many results are new. A saved page may be old, so it changes no result that a crawl can re-check."""
    url, added = normalise(url) or url, 0
    if not verdict.forms:
        return 0
    with database.write() as connection:
        for form in verdict.forms:
            result, is_new = _result_for(connection, topic.name, url, page, verdict, form, Code.FOUND)
            if is_new:
                reviews.keep_doubt(connection, topic.name, reviews.doubt_about(url, page, verdict, form), result.id)
            added += is_new
        if added:
            _observe(connection, topic.name, url, page, verdict.forms)
    return added


def save_form(database: Database, topic: Topic, url: str, page: Page, verdict: Verdict, form: FormVerdict) -> int:
    """Store a form that a person has marked as right, whatever its score, and return its result's id."""
    with database.write() as connection:
        result, _ = _result_for(connection, topic.name, url, page, verdict, form, Code.RECOGNISED)
        _observe(connection, topic.name, url, page, [form])
        return result.id


def _result_for(
    connection: Connection, topic: str, url: str, page: Page, verdict: Verdict, form: FormVerdict, code: Code
) -> tuple[Result, bool]:
    """Return the form's result, and whether it has just been made."""
    stored, signature = form_of(url, page, verdict, form), form.signature
    for known in results.load_results(connection, topic, [stored["site"]]):
        compared = compare(known.signature, signature)
        is_on_its_page = known.url == url and compared.shares_fields and not compared.is_other_mode
        if is_on_its_page or (compared.is_alike and branch_of(known.signature) == branch_of(signature)):
            if not url.startswith("http"):
                results.describe_results(connection, {known.id: stored})
            return known, False
    result = results.add_result(connection, topic, stored, signature, now(), [])
    result.settled = True
    results.save_results(connection, [result])
    near = seeds_near(connection, topic, stored["site"]) if url.startswith("http") else []
    owners = sorted(SeedScopes({seed: seed for seed in near}).owners(url)) if near else []
    results.add_events(connection, topic, [Event(code, result.id, url, seeds=owners)], now(), None)
    mark_stale(connection, topic, owners)
    return result, True


def _observe(connection: Connection, topic: str, url: str, page: Page, forms: Sequence[FormVerdict]) -> None:
    """Add the forms to what is known of their page, so that the seeds which lead there come to offer them."""
    if not url.startswith("http"):
        return
    blank = Observation(url, outcomes.OK, now(), title=page.title[:MAX_TITLE])
    of_site = observations.load_observations(connection, topic, False, [site_of(url)])
    observation = {seen.url: seen for seen in of_site}.get(url, blank)
    details = observations.load_details(connection, topic, [url]).get(url, [])
    for form in forms:
        if not any(compare(seen.signature, form.signature).is_alike for seen in observation.forms):
            observation.forms = [*observation.forms, SeenForm(form.signature, form.purpose, form.score)]
    observation.details = [*details, *[None] * len(observation.forms)][: len(observation.forms)]
    observations.save_observations(connection, topic, [observation], is_pending=False)
    rechecks.forget_validators(connection, topic, [url])
