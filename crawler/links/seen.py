"""Skip the addresses that were read before. Most of a page's links are on every page of its site."""

from cachetools import LRUCache

from recognition.hosts import origin_of
from recognition.links.extract import Written
from recognition.links.promises import LinkWords

_REMEMBERED = 60_000
_CALL, _LONGEST_CALL = 0.28, 40  # the promise and length of an anchor such as "Book tickets"


class SeenAddresses:
    def __init__(self, words: LinkWords) -> None:
        self._words = words
        # The hashes of the addresses that each origin's pages have shown.
        self._by_origin: LRUCache[str, set[int]] = LRUCache(_REMEMBERED, getsizeof=lambda seen: len(seen) + 5)

    def unseen(self, base: str, links: list[Written], thorough: bool) -> list[Written]:
        """Return the links to new addresses, and with `thorough` those to known ones under promising words."""
        origin = origin_of(base)
        seen = self._by_origin.pop(origin, set())
        if not thorough:
            links = [link for link in links if hash(link[0]) not in seen]
        # A relative address means the same only within its folder, or its page.
        folder = base.partition("?")[0].rpartition("/")[0]
        unseen = []
        for link in links:
            address = link[0]
            if address.startswith(("/", "http:", "https:")):
                key = hash(address)
            else:
                key = hash((base if address[0] in "?#" else folder, address))
            if key not in seen:
                seen.add(key)
                unseen.append(link)
            elif thorough and self._is_a_call(link[1].text):
                unseen.append(link)
        if len(seen) < _REMEMBERED / 2:
            self._by_origin[origin] = seen
        return unseen

    def _is_a_call(self, text: str | None) -> bool:
        return text is not None and len(text) < _LONGEST_CALL and self._words.promise(text) > _CALL
