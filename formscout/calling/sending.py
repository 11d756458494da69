"""Make the one search that a user asks for, on a new copy of the form's page."""

from collections.abc import Mapping
from typing import Any

from crawler.download.client import HttpClient, run_blocking
from crawler.download.cookies import Cookies
from crawler.download.failures import FetchFailed
from crawler.download.guard import AddressGuard
from crawler.download.messages import HttpRequest
from crawler.render.browser import INSTALL_HINT, find_browser
from formscout.calling.network import Answer, PoliteNetwork, SearchFailed
from formscout.calling.request import write_request
from formscout.calling.stored import NO_SEARCH, StoredForm, check_is_search
from formscout.inputs.fetch import REASONS, follow, page_request, source_of
from recognition.errors import InputError, UnreadablePage
from recognition.forms.filling import fill
from recognition.hosts import over_http
from recognition.page import Page
from recognition.verdict import Description, Purpose
from storage import seeds
from storage.database import Database


def send_search(database: Database, result: Mapping[str, Any], values: Mapping[str, str], delay: float) -> Answer:
    """Raise InputError for a form that is no search or a value that it does not take, else SearchFailed."""
    if result["purpose"] == Purpose.REQUEST:
        raise InputError(NO_SEARCH)
    if not result["url"].startswith(("http://", "https://")):
        raise InputError("this form is from a saved file, so its page cannot be loaded")
    stored, guard = StoredForm(result), _guard_of_crawl(database, result["topic"])

    async def search() -> Answer:
        async with HttpClient() as client:
            return await _search(PoliteNetwork(client, guard, delay=delay), stored, values, result["rendered"])

    try:
        return run_blocking(search())
    except FetchFailed as failure:
        raise SearchFailed(f"the search failed: {REASONS.get(failure.outcome, failure.outcome)}") from failure
    except UnreadablePage as failure:
        raise SearchFailed(f"the search failed: {failure}") from failure


def _guard_of_crawl(database: Database, topic: str) -> AddressGuard:
    with database.read() as connection:
        listed = seeds.list_seeds(connection, topic)
    exempt = [seed for seed in listed if seed["origin"] == seeds.Origin.USER and not seed["is_guarded"]]
    return AddressGuard([*(seed["url"] for seed in exempt), *(over_http(one["url"]) for one in exempt if one["bare"])])


async def _search(network: PoliteNetwork, stored: StoredForm, values: Mapping[str, str], is_drawn: bool) -> Answer:
    program, cookies = find_browser(), Cookies()
    if not is_drawn:
        page = source_of(stored.url, *await follow(network.send_in_turn, page_request(stored.url), cookies)).page()
        form = stored.find_in(page)
        if form and form.description:
            check_is_search(form, stored.topic)
            if form.action and not (program and _has_scripts(page)):
                written = write_request(form.description, values, str(page.url), page.title)
                headers = page_request(written.url, written.headers).headers
                request = HttpRequest(written.url, written.method, headers, written.body)
                return Answer(written, *await follow(network.send_in_turn, request, cookies))
        elif not _has_scripts(page):
            raise SearchFailed(f"{stored.url} does not show the form now")
    if program is None:
        raise SearchFailed(f"only a browser can send this form: {INSTALL_HINT}")
    from formscout.calling.browsing import search_in_browser  # it imports Playwright

    return await search_in_browser(program, network, stored, values)


def _has_scripts(page: Page) -> bool:
    return bool(page.root.xpath("//script[not(contains(@type, 'json'))] | //@onclick | //@onsubmit | //@onchange"))


