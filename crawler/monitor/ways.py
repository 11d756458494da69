"""Each seed's ways to a form, and its other ways to sell, as the graph shows them tonight."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from crawler.monitor.graph import Graph
from crawler.monitor.scopes import Scope
from recognition.findings import CLEARLY, FRAME, LINK, Lead, Promise, Shown, Sign
from recognition.hosts import plain_host, site_of
from recognition.links.promises import fits_a_menu
from recognition.meaning.meanings import cues_of
from recognition.platforms import APP_STORES, BOOKING, FORMS, MESSENGERS, PAYMENTS, SELL_NOTHING, platform_at
from recognition.verdict import Purpose
from storage import outcomes
from storage.crawl.observations import Observation
from storage.crawl.offers import OWN, Channel

RELATIONS = (OWN, FRAME, LINK)  # the closest first
_MOST_STEPS = 3
_FORMS_OF_A_VENDOR = 3  # a site with more pages that have forms serves many operators, and its address names none
_MOST_FORM_PAGES = 100
_CHANNEL_OF_SIGN = {
    Shown.CHECKOUT: Channel.WEB,
    Shown.LOGIN: Channel.WEB,
    Shown.APP: Channel.APP,
    Shown.MESSENGER: Channel.MESSENGER,
    Shown.QR_CODE: Channel.MESSENGER,
    Shown.REQUEST: Channel.REQUEST,
    Shown.PHONE: Channel.PHONE,
    Shown.COUNTER: Channel.COUNTER,
}
_BY_CONTACT = (Channel.PHONE, Channel.REQUEST)
_CHANNEL_OF_PLATFORM = {
    MESSENGERS: Channel.MESSENGER,
    APP_STORES: Channel.APP,
    FORMS: Channel.REQUEST,
    PAYMENTS: Channel.WEB,
}


class Way(NamedTuple):
    """From one of a seed's own pages to a page with a form, or to a place to buy."""

    steps: tuple[str, ...]  # the own page, then each address as it is linked
    end: str
    relation: str
    quote: str = ""
    is_news: bool = False  # one of its steps has appeared since the last settling
    is_weak: bool = False  # good enough to keep an offer, but not to make one
    chance: float = 1.0
    channel: Channel | None = None  # these two only of a way without a form
    vendor: str | None = None


class Ways:
    """Finds the ways of any seed."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._of_seed: dict[str, list[Way]] = {}
        self._onward: dict[tuple[str, int], list[Way]] = {}
        self._form_pages: dict[str, list[str]] = defaultdict(list)
        for url, page in graph.pages.items():
            if page.forms:
                self._form_pages[plain_host(url)].append(url)

    def to_forms(self, seed: str) -> list[Way]:
        if seed not in self._of_seed:
            pages = self._graph.pages_of_seed.get(seed, ())
            ways = (way for page in pages for way in self._from_own_page(seed, page))
            self._of_seed[seed] = [self._dated(seed, way) for way in ways]
        return self._of_seed[seed]

    def reaches(self, seed: str, url: str, relation: str | None = None) -> bool:
        return any(way.end == url and relation in (None, way.relation) for way in self.to_forms(seed))

    def to_buy(self, seed: str) -> Iterator[Way]:
        """Yield the ways to sell that need no form of the topic. Any shop or forum has a login and a till."""
        is_off_topic = (entry := self._graph.follow(seed)) and entry.is_off_topic
        for way in self._without_form(seed):
            counts = not is_off_topic or platform_at(way.end).kind == BOOKING or "ticket" in cues_of(way.quote)
            yield self._dated(seed, way if counts else way._replace(is_weak=True))

    def _dated(self, seed: str, way: Way) -> Way:
        """A way is also news if its first page has only now become part of the seed's site."""
        page = self._graph.pages[way.steps[0]]
        is_added = self._is_newly_linked(page) or self._graph.is_newly_owned(seed, page)
        return way._replace(is_news=True) if is_added else way

    def _without_form(self, seed: str) -> Iterator[Way]:
        graph = self._graph
        for page in graph.pages_of_seed.get(seed, ()):
            for sign, channel in self._channels_on(page):
                is_news = graph.is_news(page, sign)
                yield Way((page.url,), page.url, OWN, sign.quote, is_news, False, sign.chance, channel)
            for lead in page.leads:
                if site_of(graph.end_of(lead.url)) in graph.scopes.sites(seed):
                    yield from self._to_same_firm(page, lead)
                elif way := self._to_another_firm(page, lead):
                    yield way

    def _channels_on(self, page: Observation) -> Iterator[tuple[Sign, Channel | None]]:
        for sign in self._graph.signs_on(page):
            channel = _CHANNEL_OF_SIGN.get(Shown(sign.shown))
            is_its_form = sign.shown == Shown.CHECKOUT and bool(page.forms)  # which is an offer of its own
            # A page of fares has a telephone number too. Only "Book now" makes it the way to book.
            is_mere_contact = sign.needs_offer and channel in _BY_CONTACT and not self._is_offered_for_sale(page)
            is_denial = sign.shown == Shown.NO_ONLINE and sign.chance >= CLEARLY
            if is_denial or (channel and not (is_its_form or is_mere_contact)):
                yield sign, channel

    def _is_offered_for_sale(self, page: Observation) -> bool:
        return any(lead.promise == Promise.SALE for _, lead in self._graph.leading_to.get(Scope.of(page.url), ()))

    def _to_same_firm(self, page: Observation, lead: Lead) -> Iterator[Way]:
        """Yield what a ticket page shows that is the firm's own, but outside the seed's path or domain."""
        graph, behind = self._graph, self._graph.follow(lead.url)
        if lead.promise < Promise.TOPIC or graph.scopes.owners(graph.end_of(lead.url)):
            return
        way = Way((page.url, lead.url), graph.end_of(lead.url), lead.relation, lead.quote, graph.is_news(page, lead))
        for sign, channel in self._channels_on(behind) if behind else ():
            is_news = way.is_news or (behind is not None and graph.is_news(behind, sign))
            yield way._replace(quote=sign.quote, is_news=is_news, chance=sign.chance, channel=channel)

    def _to_another_firm(self, page: Observation, lead: Lead) -> Way | None:
        graph = self._graph
        end, behind = graph.end_of(lead.url), graph.follow(lead.url)
        kind = platform_at(end).kind
        if kind in SELL_NOTHING or (behind and _sells_nothing(behind, lead)):
            return None
        shown = {sign.shown for sign in graph.signs_on(behind)} if behind else set()
        channel = _CHANNEL_OF_PLATFORM.get(kind, Channel.VENDOR)
        if channel is Channel.VENDOR and cues_of(lead.quote) & {"app", "online", "site", "ticket"} == {"app"}:
            channel = Channel.APP
        if channel is Channel.VENDOR and Shown.QR_CODE in shown and shown.isdisjoint((Shown.ONLINE, Shown.CHECKOUT)):
            channel = Channel.MESSENGER if behind and not behind.forms else channel
        is_shown_behind = lead.promise > Promise.NOTHING and not shown.isdisjoint((Shown.CHECKOUT, Shown.LOGIN))
        is_shown_behind = is_shown_behind or (lead.promise == Promise.LIKELY and Shown.ONLINE in shown)
        is_weak = not (lead.promise >= Promise.SALE or is_shown_behind)
        # A page that has the form itself sells tickets, and the sites that it links to sell others.
        is_weak = is_weak or (lead.relation == LINK and any(form.purpose == Purpose.SALE for form in page.forms))
        is_news = graph.is_news(page, lead)
        vendor = site_of(end) if channel is Channel.VENDOR else None
        return Way((page.url, lead.url), end, lead.relation, lead.quote, is_news, is_weak, 1.0, channel, vendor)

    def approach_to(self, url: str) -> list[str]:
        """Return the pages of its host whose menus lead to the page, the farthest first."""
        chain = [url]
        while len(chain) <= _MOST_STEPS and Scope.of(chain[0]).path and chain[0] not in self._graph.scopes.landings:
            leading = self._graph.leading_to.get(Scope.of(chain[0]), ())
            menus = [
                page.url for page, lead in leading if _is_menu_item(lead) and plain_host(page.url) == plain_host(url)
            ]
            referrer = self._graph.pages[chain[0]].referrer if chain[0] in self._graph.pages else None
            before = min((one for one in menus if one not in chain), key=lambda one: (len(one), one), default=referrer)
            if before is None or before in chain:
                break
            chain.insert(0, before)
        return chain[:-1]

    def broken_at(self, chain: list[str]) -> tuple[str, str | None] | None:
        """Return the first page that no longer links to the next, with another that does, if any was seen tonight."""
        graph = self._graph
        for place, (url, onward) in enumerate(pairwise(chain)):
            page = graph.pages.get(onward)
            if (
                page
                and page.referrer == url
                and onward in graph.fresh
                and not (page.earlier and page.earlier.findings is not None)
            ):
                continue  # the crawl has just come this way, by a link that was not yet watched
            later = {Scope.of(one) for one in chain[place + 1 :]}
            leading = [page.url for scope in later for page, _ in graph.leading_to.get(scope, ())]
            if url not in leading:
                others = [one for one in leading if one in graph.fresh and Scope.of(one) not in later]
                return url, min(others, default=None)
        return None

    def _is_newly_linked(self, page: Observation) -> bool:
        """Return whether a page that we see for the first time has only just been linked to on its site."""
        if page.url not in self._graph.fresh or (page.earlier and page.earlier.findings is not None):
            return False
        leading = self._graph.leading_to.get(Scope.of(page.url), ())
        return any(
            lead.promise and self._graph.is_news(source, lead) and site_of(source.url) == site_of(page.url)
            for source, lead in leading
        )

    def _from_own_page(self, seed: str, page: Observation) -> Iterator[Way]:
        graph, url = self._graph, page.url
        if page.forms:
            yield Way((url,), url, OWN, page.title)
        for way in self._ways_from(page, _MOST_STEPS, is_own=True):
            owners = graph.scopes.owners(graph.end_of(way.steps[1]))
            if seed in owners:
                continue  # that page's own ways are shorter
            # A group's menu links each branch to the others.
            to_sister = way.relation == LINK and plain_host(way.end) == plain_host(url)
            to_sister = to_sister and not owners <= graph.scopes.owners(url)
            yield way._replace(is_weak=way.is_weak or to_sister)

    def _ways_from(self, page: Observation, steps_left: int, is_own: bool = False) -> Iterator[Way]:
        for lead in page.leads:
            behind = self._graph.follow(lead.url)
            if behind is None or behind.url == page.url or lead.relation not in RELATIONS:
                continue
            # Whom a vendor links to is no longer the seed's offer, nor is what stands beside a form.
            leaves_vendor = not is_own and lead.relation == LINK and site_of(lead.url) != site_of(page.url)
            is_aside = lead.relation == LINK and any(form.purpose != Purpose.LOOKUP for form in page.forms)
            if leaves_vendor or (is_aside and not is_own):
                continue
            for rest in self._ways_at(behind, steps_left - 1):
                relation = LINK if LINK in (lead.relation, rest.relation) else FRAME
                is_news = rest.is_news or self._graph.is_news(page, lead)
                is_weak = is_aside or rest.is_weak or lead.promise == Promise.NOTHING
                yield Way((page.url, lead.url, *rest.steps[1:]), rest.end, relation, lead.quote, is_news, is_weak)

    def _ways_at(self, page: Observation, steps_left: int) -> list[Way]:
        """Return the best way to each form from a page that a lead has led to."""
        url = page.url
        if (url, steps_left) not in self._onward:
            ways = list(self._ways_from(page, steps_left)) if steps_left else []
            if page.forms:
                ways.append(Way((url,), url, OWN))
            elif not Scope.of(url).path and page.outcome in outcomes.READ:
                ways += self._across_site(url, has_others=bool(ways))
            worst_first = sorted(ways, key=lambda way: (way.is_weak, len(way.steps)), reverse=True)
            self._onward[url, steps_left] = list({way.end: way for way in worst_first}.values())
        return self._onward[url, steps_left]

    def _across_site(self, home: str, has_others: bool) -> list[Way]:
        """A link to a vendor's home page offers that site's form, under whatever words the site links to it."""
        urls = self._form_pages.get(plain_host(home), [])[:_MOST_FORM_PAGES]
        forms = {
            str((form.signature.fields, form.signature.values)) for url in urls for form in self._graph.pages[url].forms
        }
        return [Way((home, url), url, LINK, is_weak=has_others or len(forms) > _FORMS_OF_A_VENDOR) for url in urls]


def _is_menu_item(lead: Lead) -> bool:
    return lead.relation == FRAME or (lead.promise > Promise.NOTHING and fits_a_menu(lead.quote))


def _sells_nothing(page: Observation, lead: Lead) -> bool:
    """A vendor's search may look like one for times alone, but not if the operator sends its customers there to buy."""
    if page.forms and (lead.promise < Promise.SALE or page.forms[0].purpose != Purpose.LOOKUP):
        return all(form.purpose != Purpose.SALE for form in page.forms)
    ending = page.sign_of(Shown.NO_ONLINE)
    return page.outcome == outcomes.PARKED or (ending is not None and ending.chance >= CLEARLY)
