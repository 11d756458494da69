"""Which pages are examined for leads and signs. That costs twice the rest of a visit, which few pages are worth."""

from collections import Counter
from collections.abc import Iterable, Mapping

from crawler.items import Visit
from recognition.links.promises import link_words_of
from recognition.meaning.kinds import has_few_links
from recognition.meaning.subjects import Bearing, bearing_of
from recognition.page import Page
from recognition.selling.signs import may_tell_how_to_buy
from recognition.topics.topic import Topic

_SMALL_PAGE = 20_000  # characters. To examine one costs less than to fetch it
_PAGES_TO_DECIDE = 3  # an operator's site is plainly on its subject in one of its first few pages


class Examiner:
    """`seed_sites` counts the user's seeds on each site. Those of `off_topic` were last about something else."""

    def __init__(self, topic: Topic, seed_sites: Mapping[str, int], off_topic: Iterable[str]) -> None:
        self._topic, self._words, self._seed_sites = topic, link_words_of(topic), seed_sites
        self._on_topic: set[str] = set()
        self._dull_pages = Counter(dict.fromkeys(off_topic, _PAGES_TO_DECIDE))  # by site

    def is_worth_it(self, visit: Visit, page: Page) -> bool:
        """Return whether a page that nothing rests on yet may tell how its site sells."""
        if visit.is_entry or visit.rendered or visit.queued.is_offer or any(link.is_offer for link in visit.links):
            return True
        site, anchor = visit.host.site.name, visit.queued.anchor
        if self._is_dull(site):
            is_offered = visit.is_expected and self._words.names_subject(anchor)
            return is_offered or self._words.names_subject(page.title) or has_few_links(page)
        if visit.is_expected:
            return True
        if visit.queued.strays or site not in self._seed_sites:
            return False
        if visit.host.found:  # "How to buy" may yet say that the form sells nothing, or name other ways
            return visit.queued.depth == 1 and may_tell_how_to_buy(self._topic, anchor)
        return len(page.html) < _SMALL_PAGE or may_tell_how_to_buy(self._topic, anchor, page.title)

    def note_subject(self, visit: Visit, page: Page, has_form: bool) -> bool:
        """Learn from an examined page what its site is about. Return whether it is a seed's page on something else."""
        site = visit.host.site.name
        is_decided = not visit.is_seed and (site in self._on_topic or self._is_dull(site))
        if is_decided or not self._topic.sells or self._seed_sites.get(site) != 1:
            return False
        bearing = Bearing.PLAIN if has_form else bearing_of(page, self._words)
        is_off_topic = visit.is_seed and bearing is Bearing.NONE
        if visit.is_seed:
            self._dull_pages[site] = _PAGES_TO_DECIDE * is_off_topic
        if bearing is Bearing.PLAIN:
            self._on_topic.add(site)
        elif bearing is not Bearing.UNKNOWN:
            self._dull_pages[site] += 1
        return is_off_topic

    def _is_dull(self, site: str) -> bool:
        return self._dull_pages[site] >= _PAGES_TO_DECIDE
