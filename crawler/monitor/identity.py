"""Decide which of the forms on the graph's pages are which result."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from crawler.monitor.graph import Graph
from crawler.monitor.scopes import Scope, scopes_around
from crawler.monitor.ways import Ways
from recognition.findings import Promise, SeenForm
from recognition.forms.signature import branch_of, compare, fingerprint, is_page, with_action
from recognition.hosts import plain_host, site_of
from recognition.urls import lasting_url
from recognition.verdict import Signature
from storage.crawl.observations import Observation
from storage.crawl.offers import OWN
from storage.crawl.results import Result

_MOST_COMPARED = 50
_ALIKE = 5  # the strongest claim


@dataclass(eq=False, slots=True)
class Sighting:
    """A form on a page, and the result that it is."""

    page: Observation
    place: int  # among the page's forms
    form: SeenForm
    result: Result | None = None

    @property
    def url(self) -> str:
        return self.page.url


class Identities:
    """Pairs results with the sightings of their forms."""

    def __init__(self, graph: Graph, ways: Ways, results: Iterable[Result]) -> None:
        self._graph, self._ways = graph, ways
        # In a fixed order, so that what is told does not depend on the order of the crawl.
        urls = sorted((url for url, page in graph.pages.items() if page.forms), key=lambda url: (len(url), url))
        self.on_page = {
            url: [Sighting(graph.pages[url], place, form) for place, form in enumerate(graph.pages[url].forms)]
            for url in urls
        }
        self.of_result: dict[int, list[Sighting]] = defaultdict(list)
        self._of_site: dict[str, list[Sighting]] = defaultdict(list)
        self._known: dict[Hashable, list[tuple[Signature, Result]]] = defaultdict(list)
        self._boxes: dict[tuple[Scope, str], Sighting] = {}  # by their page and fingerprint
        self._passing: dict[tuple[str, str], set[str]] = defaultdict(set)
        on_the_web = [result for result in results if result.url.startswith("http")]
        for url in urls:
            self._of_site[site_of(url)] += self.on_page[url]
        for signature in [result.signature for result in on_the_web] + [one.form.signature for one in self.sightings()]:
            if signature.passing:
                self._passing[signature.host, fingerprint(signature)].update(signature.passing)
        for result in on_the_web:
            self._known[self._key(result.url, result.signature)].append((result.signature, result))
        self._claim_own_pages(on_the_web)
        for sighting in self.sightings():
            self.claim_as_copy(sighting)

    def sightings(self) -> list[Sighting]:
        return [sighting for sightings in self.on_page.values() for sighting in sightings]

    def claim(self, sighting: Sighting, result: Result) -> None:
        sighting.result = result
        signature = sighting.form.signature
        self.of_result[result.id].append(sighting)
        self._boxes.setdefault((Scope.of(sighting.url), fingerprint(signature)), sighting)
        known = self._known[self._key(sighting.url, signature)]
        if len(known) < _MOST_COMPARED and all(signature != other for other, _ in known):
            known.append((signature, result))

    def release(self, sighting: Sighting) -> None:
        """Take back a claim, so that the sighting becomes a result of its own."""
        assert sighting.result
        self.of_result[sighting.result.id].remove(sighting)
        known = self._known[self._key(sighting.url, sighting.form.signature)]
        known[:] = [(signature, result) for signature, result in known if signature != sighting.form.signature]
        sighting.result = None

    def claim_as_copy(self, sighting: Sighting) -> bool:
        """Give the sighting the result of a form that is the same, if it has none. Return whether it has one now."""
        if sighting.result is None:
            signature = sighting.form.signature
            known = self._known.get(self._key(sighting.url, signature), ())
            alike = (result for other, result in known if compare(other, signature).is_alike)
            if result := next(alike, None) or self._site_wide_box(sighting):
                self.claim(sighting, result)
        return sighting.result is not None

    def _claim_own_pages(self, results: list[Result]) -> None:
        """A result has the first claim to a form on its page: an unchanged one, else one that it may have become."""
        for least in range(_ALIKE, 0, -1):
            for result in (result for result in results if not self.of_result.get(result.id)):
                free = (one for one in self.on_page.get(result.url, ()) if one.result is None)
                if sighting := next((one for one in free if self._claim_to(one, result) >= least), None):
                    self.claim(sighting, result)

    def _claim_to(self, sighting: Sighting, result: Result) -> int:
        """Return how strong the signs are that a form on the result's own page is that result, or 0."""
        compared = compare(result.signature, sighting.form.signature)
        if _is_undescribed(result):  # to `compare`, any form is like it
            signs = _has_its_action(result, sighting) + (compared.shares_fields and bool(result.signature.roles))
            return 0 if compared.is_other_mode else 2 * signs + sighting.form.is_match
        if compared.may_be_same:
            return _ALIKE if compared.is_alike and not compared.is_other_branch else 4
        if result.rejected:
            return 2 * _looks_the_same(result, sighting)
        is_same_page = self._graph.has_same_controls(sighting.page)
        if compared.shares_fields and not compared.is_other_mode:
            return 3
        if is_same_page:  # a form that was there all along is another, though a new topic has only now come to see it
            return 2 * compared.shares_fields
        return int(not compared.is_other_mode)

    def _key(self, url: str, signature: Signature) -> Hashable:
        """Return what forms must share to be one result."""
        shape = fingerprint(signature)
        if is_page(signature):
            return shape
        passing = self._passing.get((signature.host, shape), ())
        branch = tuple(sorted(pair for pair in branch_of(signature).items() if pair[0] not in passing))
        # A vendor may tell its stations apart by nothing but the address of their page.
        goes_by_address = (signature.posts_back or not signature.path) and not branch and self._is_a_stations_page(url)
        return site_of(url), shape, branch, Scope.of(lasting_url(url)) if goes_by_address else None

    def _is_a_stations_page(self, url: str) -> bool:
        leading = self._graph.leading_to.get(Scope.of(url), ())
        return bool(Scope.of(url).path) and any(site_of(page.url) != site_of(url) for page, _ in leading)

    def _site_wide_box(self, sighting: Sighting) -> Result | None:
        """A box that stands beside every article may name the article in a hidden value. It is one form."""
        graph, url, signature = self._graph, sighting.url, sighting.form.signature
        if not sighting.form.is_aside or url in graph.scopes.landings:
            return None
        if any(lead.promise > Promise.NOTHING for _, lead in graph.leading_to.get(Scope.of(url), ())):
            return None
        above = (self._boxes.get((scope, fingerprint(signature))) for scope in scopes_around(url))
        return next((box.result for box in above if box and compare(box.form.signature, signature).is_alike), None)

    def successor(self, result: Result, seeds: list[str], is_lost: bool) -> Sighting | None:
        """Return a form that no result claims, and that is this one in a new place or shape."""
        end = self._graph.end_of(result.url)
        if seeds:
            ways = min((self._ways.to_forms(seed) for seed in seeds), key=len)
            nearby = [one for url in sorted({way.end for way in ways}, key=len) for one in self.on_page[url]]
        else:
            nearby = self._of_site.get(site_of(result.url), [])
        free = [one for one in (*self.on_page.get(end, ()), *nearby) if not one.result and one.url in self._graph.fresh]
        ranked = [(self._likeness(result, one, end, seeds, is_lost), one) for one in free[:_MOST_COMPARED]]
        rank, best = max(ranked, key=lambda pair: pair[0], default=(0, None))
        return best if rank else None

    def _has_branches(self, result: Result, seeds: list[str]) -> bool:
        """On an operator's only form, a hidden value is a page's or a build's number, which a move may change."""
        shape = fingerprint(result.signature)
        forms = (one.form.signature for one in self._of_site.get(site_of(result.url), ()))
        branches = {str(branch_of(form)) for form in forms if fingerprint(form) == shape}
        return len(branches) > 1 or len(seeds) != 1 or seeds[0] not in self._graph.scopes.owners(result.url)

    def _likeness(self, result: Result, other: Sighting, end: str, seeds: list[str], is_lost: bool) -> int:
        """Return how strong the signs are that `other` is the result, or 0 if it is another form."""
        compared = compare(result.signature, other.form.signature)
        if is_page(result.signature):  # only a redirect tells where a page has gone
            return int(other.url == end != result.url)
        is_unchanged = not compared.differences
        is_other_branch = compared.is_other_branch and self._has_branches(result, seeds)
        if compared.is_other_mode or is_other_branch or other.url == result.url:
            return 0
        if result.rejected and not _looks_the_same(result, other):
            return 0
        is_elsewhere = site_of(other.url) != site_of(result.url)
        # Another branch's form, or a vendor's, is not this one, however like it looks.
        if not all(self._ways.reaches(seed, other.url, OWN if is_elsewhere else None) for seed in seeds):
            return 4 * (other.url == end and is_unchanged)
        if other.url == end:
            return 4 + is_unchanged
        if is_unchanged:
            return 3
        is_near = plain_host(other.url) == plain_host(result.url) or is_elsewhere
        return int(is_lost and is_near and not self._graph.was_there(other.page, other.form))


def _looks_the_same(result: Result, other: Sighting) -> bool:
    """A Wrong mark follows its form's fields and labels. It must not pass to another that takes the form's place."""
    marked, seen = result.signature, other.form.signature
    if _is_undescribed(result):
        return set(marked.roles.values()) <= set(seen.fields or ()) if marked.roles else _has_its_action(result, other)
    return fingerprint(marked) == fingerprint(seen) and marked.labels == seen.labels


def _is_undescribed(result: Result) -> bool:
    """Until a result of release 0.1.0 is seen again, only its action and the fields with a role are known."""
    return result.signature.fields is None and not is_page(result.signature)


def _has_its_action(result: Result, other: Sighting) -> bool:
    known, seen = with_action(result.signature, result.url, result.action, False), other.form.signature
    return (known.path, known.query) == (seen.path, seen.query)
