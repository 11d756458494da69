"""Tell a night on which our own way to the web was broken from one on which sites were."""

from collections import Counter

from crawler.monitor.graph import Graph
from recognition.hosts import site_of
from storage import outcomes
from storage.crawl.observations import Observation

_FEWEST_SITES = 3  # fewer may well fail together by chance


def own_outage(graph: Graph, has_lasted: bool) -> str | None:
    """Return what most unrelated sites had in common tonight, if they failed alike or gave one and the same page.

    `has_lasted` says that the nights before were the same. If other sites work all the while, the fault is not ours.
    """
    known = _entry_pages(graph, graph.worked_before)
    faults = Counter(_fault_of(page) for page in known.values())
    if len(known) < _FEWEST_SITES:
        known = _entry_pages(graph, graph.fresh)
        faults = Counter(_same_page_everywhere(graph, known))
    if faults.pop(None, 0) and has_lasted:
        return None
    for fault, count in faults.most_common(1):
        if count >= _FEWEST_SITES and 2 * count > len(known):
            return f"{count} of {len(known)} sites {fault}"
    return None


def _entry_pages(graph: Graph, among: set[str]) -> dict[str, Observation]:
    """Return where one seed of each site led tonight."""
    ends = {site_of(seed): graph.follow(seed) for seed in sorted(among.intersection(graph.seeds))}
    return {site: page for site, page in ends.items() if page and page.url in graph.fresh}


def _fault_of(page: Observation) -> str | None:
    if page.outcome in outcomes.PARTLY_READ:
        return None
    if page.outcome in outcomes.NO_ANSWER or page.outcome == outcomes.ROBOTS_UNAVAILABLE:
        return "did not answer"
    if page.outcome != outcomes.OK:
        return f"failed alike ({page.outcome})"
    has_its_title = page.earlier is not None and page.earlier.title == page.title
    return None if has_its_title or page.forms or page.leads else _gave(page)


def _same_page_everywhere(graph: Graph, entries: dict[str, Observation]) -> list[str | None]:
    """Sites that we have never seen to work may all be dead, but they do not all answer every address alike."""
    fresh = (graph.pages[url] for url in graph.fresh)
    copies = Counter((site_of(page.url), page.digest) for page in fresh)
    return [
        _gave(page) if _offers_nothing(page) and (copies[site, page.digest] > 1 or site_of(page.url) != site) else None
        for site, page in entries.items()
    ]


def _offers_nothing(page: Observation) -> bool:
    return page.outcome in (outcomes.OK, outcomes.CAPTCHA) and not (page.forms or page.leads or page.signs)


def _gave(page: Observation) -> str:
    return f'gave one and the same page, "{page.title[:80]}"'
