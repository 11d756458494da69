"""What a run must look at and look for, so that results and offers can be settled. It is read once, at the start."""

from collections import defaultdict
from itertools import pairwise

from crawler.monitor.scopes import Scope
from recognition.findings import LINK, Promise
from recognition.forms.signature import compare, fingerprint
from recognition.hosts import plain_host, site_of
from recognition.verdict import Signature
from storage.crawl import observations, offers, results
from storage.crawl.offers import Offer
from storage.crawl.results import GONE
from storage.database import Connection
from storage.sites.answers import evidence_without_form

_LINKS_WATCHED = 3


class Watchlist:
    """The pages that results and offers rest on, each with the forms and links that are expected on it."""

    def __init__(self, connection: Connection, topic: str) -> None:
        self.pages: set[str] = set()
        self.form_pages: set[str] = set()  # those whose form is not gone
        self.onward: dict[str, set[Scope]] = defaultdict(set)  # where each must still lead
        self.observed = observations.observed_urls(connection, topic)  # True if a link to it needs no second look
        self.off_topic_sites = set(map(site_of, observations.off_topic_urls(connection, topic)))
        self._forms_on: dict[str, list[Signature]] = defaultdict(list)
        self._forms_of_host: dict[tuple[str, str], Signature] = {}  # by fingerprint too
        self._rejected: dict[str, list[tuple[str, Signature]]] = defaultdict(list)
        self._targets: dict[str, set[Scope]] = defaultdict(set)  # by host
        known = {
            result.id: result for result in results.load_results(connection, topic) if result.url.startswith("http")
        }
        for result in known.values():
            if result.rejected:
                self._rejected[plain_host(result.url)].append((result.url, result.signature))
            else:
                self._watch_form(result.url, result.signature, result.status)
        for offer in offers.load_offers(connection, topic):
            offered = known.get(offer.result_id or 0)
            if offer.result_id is None or (offered and not offered.rejected):
                self._watch_offer(offer)
                if offered and offer.status != GONE and offer.url != offered.url:
                    self._watch_form(offer.url, offered.signature, offer.status)
        self.rendered = observations.rendered_urls(connection, topic) & self.pages

    def _watch_form(self, url: str, signature: Signature, status: str) -> None:
        self.pages.add(url)
        if signature not in self._forms_on[url]:
            self._forms_on[url].append(signature)
        self._forms_of_host[plain_host(url), fingerprint(signature)] = signature
        if status != GONE:
            self.form_pages.add(url)

    def _watch_offer(self, offer: Offer) -> None:
        self.pages.update(pages_of(offer))
        for url, onward in pairwise([*offer.approach, *offer.route]):
            self._targets[plain_host(url)].add(Scope.of(onward))
            if offer.status != GONE and (url in offer.approach or offer.relation == LINK or offer.result_id):
                self.onward[url].add(Scope.of(onward))

    def forms_on(self, url: str) -> list[Signature]:
        return self._forms_on.get(url, [])

    def form_like(self, url: str, shape: str) -> Signature | None:
        """Return the signature of a result on the page's host that has this fingerprint."""
        return self._forms_of_host.get((plain_host(url), shape))

    def targets_on(self, url: str) -> set[Scope]:
        """Return the pages whose links are noted wherever they stand on this host, under any words."""
        return self._targets.get(plain_host(url), set())

    def is_rejected(self, url: str, signature: Signature) -> bool:
        comparisons = (compare(rejected, signature) for _, rejected in self._rejected.get(plain_host(url), ()))
        return any(compared.is_alike and not compared.is_other_branch for compared in comparisons)


def pages_of(offer: Offer) -> list[str]:
    """Return the pages that must be read to settle the offer. A place to buy counts unread."""
    if offer.status == GONE:
        return [*offer.approach, offer.page]
    return [offer.seed, *offer.approach, *(offer.route if offer.result_id else [offer.page])]


def pages_without_form(connection: Connection, topic: str) -> set[str]:
    """Return where a form would first appear on the user's sites that have none: the evidence and the ticket links."""
    rows = evidence_without_form(connection, topic)
    pages = {page.url: page for page in observations.load_observations(connection, topic, False)} if rows else {}
    watched = set()
    for seed, evidence in rows:
        chain = [seed]
        while (page := pages.get(chain[-1])) and page.redirect and page.redirect not in chain:
            chain.append(page.redirect)
        leads = (
            [lead for lead in page.leads if lead.relation == LINK and lead.promise > Promise.NOTHING] if page else []
        )
        best_first = sorted(leads, key=lambda lead: -lead.promise)
        watched |= {evidence, *(lead.url for lead in best_first[:_LINKS_WATCHED])} - set(chain)
    return watched - {None}
