"""Make the one search that a user asks for, on a new copy of the form's page."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from crawler.download.client import HttpClient, run_blocking
from crawler.download.cookie_jar import Cookies
from crawler.download.failures import FetchFailed
from crawler.download.guard import AddressGuard
from crawler.home import learned_topics
from crawler.render.browser import INSTALL_HINT, find_browser
from formscout.calling.form_request import description_of, write_request
from formscout.calling.polite_client import PoliteNetwork, SearchFailed, SearchReply
from formscout.inputs.fetch import REASONS, follow, page_request, source_of
from recognition.errors import InputError, UnreadablePage
from recognition.forms.tokens import has_passing_name, mask_passing
from recognition.hosts import over_http
from recognition.judge import judge
from recognition.page import Page
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict, Method, Purpose
from storage import outcomes, seeds
from storage.database import Database
from storage.queries.paging import Row

_NO_SEARCH = "this form writes to a person or asks who you are, so it is not sent; without --send it is written out"
_PERSONAL_KINDS, _PERSONAL_CUES = {"email", "password", "textarea", "file"}, {"email", "phone", "personal"}
_SCRIPTS = "//script[not(contains(@type, 'json'))] | //@onclick | //@onsubmit | //@onchange"


def send_search(database: Database, result: Row, values: Mapping[str, str], delay: float) -> SearchReply:
    """Raise InputError for a form that is no search or a value that it does not take, else SearchFailed."""
    description_of(result)
    if result["purpose"] == Purpose.REQUEST:
        raise InputError(_NO_SEARCH)
    if not result["url"].startswith(("http://", "https://")):
        raise InputError("this form is from a saved file, so its page cannot be loaded")
    with database.read() as connection:
        listed = seeds.list_seeds(connection, result["topic"])
    exempt = [seed for seed in listed if seed["origin"] == seeds.Origin.USER and not seed["is_guarded"]]
    guard = AddressGuard([*(seed["url"] for seed in exempt), *(over_http(one["url"]) for one in exempt if one["bare"])])

    async def search() -> SearchReply:
        async with HttpClient() as client:
            return await _search(PoliteNetwork(client, guard, delay=delay), result, values)

    try:
        return run_blocking(search())
    except (FetchFailed, UnreadablePage) as failure:
        raise SearchFailed(f"the search failed: {REASONS.get(str(failure), failure)}") from failure


async def _search(network: PoliteNetwork, result: Row, values: Mapping[str, str]) -> SearchReply:
    """Any script may take a form over, so a page that has one goes to the browser, if there is a browser."""
    url, topic = result["url"], load_topic(result["topic"], learned_topics())
    find, cookies = partial(_find_search, result, topic), Cookies()
    form, has_scripts = None, True
    if not result["rendered"]:
        url, reply = await follow(network.send_in_turn, page_request(url), cookies)
        page = source_of(url, url, reply).page()
        form, has_scripts = find(page), bool(page.root.xpath(_SCRIPTS))
    if has_scripts and (program := find_browser()):
        from formscout.calling.browsing import search_in_browser  # it imports Playwright

        try:
            return await search_in_browser(program, network, url, topic, find, values)
        except FetchFailed as failure:
            if failure.outcome != outcomes.NEEDS_BROWSER:
                raise
    if not (form and form.description and form.action):
        needs_browser = f"only a browser can send this form: {INSTALL_HINT}"
        raise SearchFailed(needs_browser if has_scripts else f"{url} does not show the form now")
    written = write_request(form.description, values, url, page.title)
    request = replace(page_request(written.url, written.headers), method=written.method, body=written.body)
    return SearchReply(written, *await follow(network.send_in_turn, request, cookies))


def _find_search(result: Row, topic: Topic, page: Page) -> FormVerdict | None:
    """Return the page's form that is most like the result. Raise InputError if it has become more than a search."""
    stored = description_of(result)

    def likeness(form: FormVerdict) -> tuple[bool, bool, int]:
        shared = sum(pair in stored["parameters"] for pair in form.parameters)
        return form.action == stored["action"], form.mode == result["mode"], shared

    # A person's mark, or a crawl's own threshold, may have let it in.
    threshold = min(topic.threshold_for(Method.FULL), 0.8 * result["score"])
    if form := max(judge(page, topic, threshold=threshold).forms, key=likeness, default=None):
        _check_is_search(form, topic)
    return form


def _check_is_search(form: FormVerdict, topic: Topic) -> None:
    kinds = form.signature.fields or {}  # without the other fields of a form that wraps the page
    others = [one for one in form.controls if not one["role"] and mask_passing(one["name"] or "") in kinds]
    cues = topic.vocabulary.cues(" | ".join(one["label"] or "" for one in others if not one["options"]))
    if form.purpose is Purpose.REQUEST or cues & _PERSONAL_CUES or _PERSONAL_KINDS.intersection(kinds.values()):
        raise InputError(_NO_SEARCH)
    if any(one["fresh"] and one["kind"] != "hidden" and not has_passing_name(one) for one in others):
        raise InputError("this form has a captcha, so only a person can send it")
