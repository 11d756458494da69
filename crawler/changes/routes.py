"""Find each seed's ways to the pages that have a form."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from crawler.changes.scopes import Scope, SeedScopes, plain_host
from crawler.changes.web import ObservedWeb, State
from crawler.urls import site_of

OWN, FRAME, LINK = RELATIONS = ("own", "frame", "link")  # the closest first
_MOST_STEPS = 3
_FORMS_OF_A_VENDOR = 3  # a site with more pages that have forms serves many operators, and its address names none


class Route(NamedTuple):
    """The way from a page to a form."""

    steps: tuple[str, ...]  # the page, then each address as it is linked
    end: str  # the page with the form
    relation: str
    appeared_at: float = 0  # when the newest of its leads appeared
    is_weak: bool = False  # good enough to keep an offer, but not to make one


class Routes:
    def __init__(self, web: ObservedWeb, scopes: SeedScopes) -> None:
        self._web = web
        self._scopes = scopes
        self._onward: dict[tuple[str, int], list[Route]] = {}
        self._form_pages: dict[str, list[str]] = defaultdict(list)
        for url in web.forms:
            self._form_pages[plain_host(url)].append(url)
        self._linked_at: dict[str, float] = {}  # when a lead to a page appeared on its own site
        for page in web.pages.values():
            for lead in page.leads:
                if lead.appeared_at and site_of(lead.url) == site_of(page.url):
                    end = web.follow(lead.url).url
                    self._linked_at[end] = max(lead.appeared_at, self._linked_at.get(end, 0))
        self.of_seed: dict[str, list[Route]] = defaultdict(list)
        for url in web.pages:
            if url in web.forms or web.leads(url):
                for seed in scopes.owners(url):
                    self.of_seed[seed] += self._from_own_page(seed, url)

    def reaches(self, seed: str, url: str, relation: str | None = None) -> bool:
        return any(route.end == url and relation in (None, route.relation) for route in self.of_seed.get(seed, ()))

    def _from_own_page(self, seed: str, url: str) -> Iterator[Route]:
        linked_at = self._linked_at.get(url, 0)
        if url in self._web.forms:
            yield Route((url,), url, OWN, linked_at)
        for route in self._routes_from(url, _MOST_STEPS, is_own=True):
            owners = self._scopes.owners(self._web.follow(route.steps[1]).url)
            if seed in owners:
                continue  # that page's own routes are shorter
            # A group's menu links each branch to the others.
            to_sister = route.relation == LINK and plain_host(route.end) == plain_host(url)
            to_sister = to_sister and not owners <= self._scopes.owners(url)
            yield route._replace(appeared_at=max(route.appeared_at, linked_at), is_weak=route.is_weak or to_sister)

    def _routes_from(self, url: str, steps_left: int, is_own: bool = False) -> Iterator[Route]:
        for lead in self._web.leads(url):
            ending = self._web.follow(lead.url)
            # Whom a vendor links to is no longer the seed's offer.
            leaves_vendor = not is_own and lead.relation == LINK and site_of(lead.url) != site_of(url)
            if ending.state is not State.WORKING or ending.url == url or leaves_vendor:
                continue
            # A page that has the form itself sells tickets, and the sites that it links to sell others.
            is_aside = lead.relation == LINK and url in self._web.forms
            if is_aside and not is_own:
                continue
            for rest in self._routes_at(ending.url, steps_left - 1):
                relation = LINK if LINK in (lead.relation, rest.relation) else FRAME
                appeared_at = max(lead.appeared_at or 0, rest.appeared_at)
                yield Route((url, lead.url, *rest.steps[1:]), rest.end, relation, appeared_at, is_aside or rest.is_weak)

    def _routes_at(self, url: str, steps_left: int) -> list[Route]:
        """Return the best route to each form from a page that a lead has led to."""
        if (url, steps_left) not in self._onward:
            routes = list(self._routes_from(url, steps_left)) if steps_left else []
            if url in self._web.forms:
                routes.append(Route((url,), url, OWN))
            elif not Scope.of(url).path:
                routes += self._across_site(url, has_others=bool(routes))
            worst_first = sorted(routes, key=lambda route: (route.is_weak, len(route.steps)), reverse=True)
            self._onward[url, steps_left] = list({route.end: route for route in worst_first}.values())
        return self._onward[url, steps_left]

    def _across_site(self, home: str, has_others: bool) -> list[Route]:
        """A link to a vendor's home page offers that site's form, under whatever words the site links to it."""
        pages = self._form_pages.get(plain_host(home), [])
        results = {form.result_id for url in pages[:100] for form in self._web.forms[url]}
        is_weak = has_others or len(results) > _FORMS_OF_A_VENDOR
        return [Route((home, url), url, LINK, is_weak=is_weak) for url in pages[:100]]
