"""Tell a night on which our own way to the web was broken from one on which sites were."""

from collections import Counter

from crawler.monitor.graph import Graph
from recognition.hosts import site_of
from storage import outcomes
from storage.crawl.observations import Observation

_FEWEST_SITES = 3  # fewer may well fail together by chance
_SILENT = "did not answer"


def own_outage(graph: Graph, has_lasted: bool) -> str | None:
    """Return what most unrelated sites had in common tonight, if they failed alike or gave one and the same page.

    `has_lasted` says that the nights before were the same. If other sites work all the while, the fault is not ours.
    """
    known = _entry_pages(graph, graph.worked_before)
    faults = Counter(_fault_of(graph, site, page) for site, page in known.items())
    if len(known) < _FEWEST_SITES:
        known = _entry_pages(graph, graph.fresh)
        faults = Counter(_same_page_everywhere(graph, known))
    if faults.pop(None, 0) and has_lasted:
        return None
    # A portal or a proxy answers plain requests itself, and can only refuse those over https.
    refused = sum(page.url.startswith("https") and _is_silent(page) for page in known.values())
    for fault, count in faults.most_common():
        total = count + refused if fault != _SILENT and count > 1 else count
        if total >= _FEWEST_SITES and 2 * total > len(known):
            return f"{total} of {len(known)} sites {fault}"
    return None


def _entry_pages(graph: Graph, among: set[str]) -> dict[str, Observation]:
    """Return where one seed of each site led tonight."""
    ends = {site_of(seed): graph.follow(seed) for seed in sorted(among.intersection(graph.seeds))}
    return {site: page for site, page in ends.items() if page and page.url in graph.fresh}


def _fault_of(graph: Graph, site: str, page: Observation) -> str | None:
    if page.outcome in outcomes.PARTLY_READ:
        return None
    if _is_silent(page):
        return _SILENT
    if page.outcome != outcomes.OK:
        return f"failed alike ({page.outcome})"
    title = page.earlier.title if page.earlier else None
    is_a_stranger = bool(title) or site_of(page.url) != site  # whose own links may offer tickets too
    has_its_leads = any(graph.was_there(page, lead) or not is_a_stranger for lead in page.leads)
    return None if title == page.title or page.forms or has_its_leads else _gave(site, page)


def _is_silent(page: Observation) -> bool:
    return page.outcome in outcomes.NO_ANSWER or page.outcome == outcomes.ROBOTS_UNAVAILABLE


def _same_page_everywhere(graph: Graph, entries: dict[str, Observation]) -> list[str | None]:
    """Sites that we have never seen to work may all be dead, but they do not all answer every address alike."""
    fresh = (graph.pages[url] for url in graph.fresh)
    copies = Counter((site_of(page.url), page.digest) for page in fresh)
    return [
        _gave(site, page)
        if _offers_nothing(page) and (copies[site, page.digest] > 1 or site_of(page.url) != site)
        else None
        for site, page in entries.items()
    ]


def _offers_nothing(page: Observation) -> bool:
    return page.outcome in (outcomes.OK, outcomes.CAPTCHA) and not (page.forms or page.leads or page.signs)


def _gave(site: str, page: Observation) -> str:
    """A proxy's page may name the address that was asked for."""
    title = " ".join("…" if site in word else word for word in page.title.split())
    return f'gave one and the same page, "{title[:80]}"'
