"""What a link's words say about the page behind it, as far as a site's verdict depends on them."""

import re
from functools import lru_cache
from urllib.parse import unquote

from crawler.links.words import link_words_of
from recognition.signs.finding import sign_words
from recognition.topics.topic import Topic

_PLAIN_PROMISE = 0.6  # "Book now" promises this much; "Student fares" does not
_MAP_OR_MEDIA = re.compile(
    r"(?<![a-z])(?:[ai]?maps?|mapy|openstreetmap|mapbox|2gis|ditu|youtube|youku|vimeo|bilibili|player|videos?"
    r"|facebook|instagram|twitter|weibo|weather|tianqi|recaptcha|doubleclick)(?![a-z])"
)


class Wording:
    def __init__(self, topic: Topic) -> None:
        self.signs = sign_words(topic)
        self._links = link_words_of(topic)

    def offers_form(self, label: str) -> bool:
        """Return whether a visitor would expect the topic's form behind a link with this label."""
        if not label or not self._links.offers(label):
            return False
        cues = self.signs.cues(label)
        return "buy" in cues or ("timetable" not in cues and self._links.promise(label) >= _PLAIN_PROMISE)

    def names_form(self, url: str) -> bool:
        return self._links.offers(unquote(url[:200]))

    def names_map_or_media(self, url: str) -> bool:
        return bool(_MAP_OR_MEDIA.search(url.partition("?")[0][:200].lower()))

    def names_login(self, url: str) -> bool:
        return "login" in self.signs.cues(unquote(url.partition("?")[0][:200]))


@lru_cache(maxsize=2)
def wording_of(topic: Topic) -> Wording:
    """A run needs it at its start, in the crawl and at its end, and its vocabularies take a while to build."""
    return Wording(topic)
