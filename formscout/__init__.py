"""Find the pages that carry a given kind of query form."""

from typing import TYPE_CHECKING

from recognition.errors import InputError

if TYPE_CHECKING:
    from recognition.interests import Interests
    from recognition.verdict import Verdict

__all__ = ["InputError", "Interests", "recognise"]


def recognise(
    html: bytes | str, topic: str = "ticketing", *, method: str = "full", threshold: float | None = None
) -> "Verdict":
    """Judge one page. Raises InputError for an unknown topic or method, and for input that is no readable page."""
    from crawler.home import learned_topics
    from recognition.judge import judge
    from recognition.page import parse_page
    from recognition.topics.folder import load_topic
    from recognition.verdict import Method

    if not isinstance(html, bytes | str):
        raise InputError(f"a page is bytes or str, not {type(html).__name__}")
    if method not in list(Method):
        raise InputError(f"there is no method {method!r}; the methods are {', '.join(Method)}")
    return judge(parse_page(html), load_topic(topic, learned_topics()), Method(method), threshold)


def __getattr__(name: str) -> object:
    if name == "Interests":
        from recognition.interests import Interests

        return Interests
    raise AttributeError(f"module 'formscout' has no attribute {name!r}")
