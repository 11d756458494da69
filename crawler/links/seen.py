"""Skip the addresses that were read before. Most of a page's links are on every page of its site."""

from crawler.links.extract import Written
from crawler.links.words import LinkWords
from crawler.urls import origin_of

_REMEMBERED = 40_000
_LOOKS = 4  # by then the words under which a site shows an address are known
_CALL, _LONGEST_CALL = 0.28, 40  # the promise and length of an anchor such as "Book tickets"


class SeenAddresses:
    def __init__(self, words: LinkWords) -> None:
        self._words = words
        # How often each address was looked at, by its hash, in two generations.
        self._looks: dict[int, int] = {}
        self._looks_before: dict[int, int] = {}

    def unseen(self, base: str, links: list[Written]) -> list[Written]:
        """Return the new addresses, and known ones under words that promise the form."""
        if len(self._looks) > _REMEMBERED:
            self._looks, self._looks_before = {}, self._looks
        looks, before, promise = self._looks, self._looks_before, self._words.promise
        # An address means the same within its scope: the origin, the page, or for the rest the page's folder.
        origin, folder = origin_of(base), base.partition("?")[0].rpartition("/")[0]
        scopes = {"/": origin, "?": base, "#": base}
        unseen = []
        for link in links:
            address = link[0]
            scope = scopes.get(address[0]) or (origin if address.startswith(("http:", "https:")) else folder)
            key = hash((scope, address))
            count = looks.get(key) or before.get(key, 0)
            if count < _LOOKS:
                looks[key] = count + 1
                if not count or ((text := link[1].text) and len(text) < _LONGEST_CALL and promise(text) > _CALL):
                    unseen.append(link)
        return unseen
