"""Find the pages that carry a given kind of query form."""

from typing import TYPE_CHECKING

from recognition.errors import InputError

if TYPE_CHECKING:
    from scrapy.http import Response

    from formscout.calling.form_request import CallableVerdict
    from recognition.interests.interest_tree import Interests

__all__ = ["InputError", "Interests", "recognise"]


def recognise(
    html: "bytes | str | Response",
    topic: str = "ticketing",
    *,
    url: str | None = None,
    method: str = "full",
    threshold: float | None = None,
) -> "CallableVerdict":
    """Judge one page: its HTML, or a Scrapy response. With a response or a `url`, each form's action is absolute.

    Raises InputError for an unknown topic or method, and for input that is no readable page.
    """
    from crawler.home import learned_topics
    from formscout.calling.form_request import with_requests
    from formscout.inputs.source import given_page
    from recognition.judge import judge
    from recognition.topics.folder import load_topic
    from recognition.verdict import Method

    if method not in list(Method):
        raise InputError(f"there is no method {method!r}; the methods are {', '.join(Method)}")
    page = given_page(html, url)
    return with_requests(judge(page, load_topic(topic, learned_topics()), Method(method), threshold), page)


def __getattr__(name: str) -> object:
    if name == "Interests":
        from recognition.interests.interest_tree import Interests

        return Interests
    raise AttributeError(f"module 'formscout' has no attribute {name!r}")
