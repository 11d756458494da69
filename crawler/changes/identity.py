"""Decide whether a form that is new to its page is one that its host already has."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from crawler.changes.outline import Outline, are_interchangeable, differences, same_mode, shape_of, variant_of
from crawler.changes.scopes import Scope, SeedScopes, plain_host, scopes_around
from crawler.urls import site_of
from recognition.urls import lasting_url
from storage.crawl import evidence
from storage.crawl.results import Form
from storage.database import Connection

_MAX_VARIANTS = 40  # more forms of one shape than this are one box, whose hidden value varies for some other reason


def find_twin(connection: Connection, topic: str, scopes: SeedScopes, form: Form, besides: int | None = None) -> Any:
    """Return a sighting of the same form on the same host, or None. One that has a result is preferred."""
    outline: Outline = form["outline"]
    host, shape = plain_host(form["url"]), shape_of(outline)

    def others(variant: str | None) -> list[Any]:
        found = evidence.sightings_like(connection, topic, host, shape, variant, _MAX_VARIANTS)
        return [one for one in found if one.id != besides and same_mode(one.outline, outline)]

    twins = [one for one in others(variant_of(outline)) if not differences(one.outline, outline)]
    if all(twin.result_id is None for twin in twins) and not _is_a_stations_page(form):
        twins += [one for one in _same_box(others(None), form, scopes) if not differences(one.outline, outline)]
    return min(twins, key=lambda twin: twin.result_id is None, default=None)


def _same_box(others: list[Any], form: Form, scopes: SeedScopes) -> Iterator[Any]:
    """Forms that differ only in a hidden value are one for each branch, unless they look like one box on many pages."""
    url, outline = form["url"], form["outline"]
    page, around, owners = Scope.of(url), set(scopes_around(url)), scopes.owners(url)
    stands_apart = _was_entered_from_outside(form)
    is_everywhere = outline.get("posts_back") or len({one.result_id for one in others}) >= _MAX_VARIANTS - 1
    for other in others:
        other_page = Scope.of(other.url)
        looks_site_wide = not stands_apart and (is_everywhere or other_page in around)
        is_same_branch = looks_site_wide and scopes.owners(other.url) == owners
        if other_page == page or is_same_branch or are_interchangeable(other.outline, outline):
            yield other


def _is_a_stations_page(form: Form) -> bool:
    """A vendor may have thousands of these, each with a fixed address and a number of its own."""
    url = form["url"]
    return bool(form["outline"].get("fixed")) and lasting_url(url) == url and _was_entered_from_outside(form)


def _was_entered_from_outside(form: Form) -> bool:
    """Return whether another site links to the page or frames it, as a station does with its page at a vendor."""
    for before, step in reversed(list(pairwise(form.get("path", [])))):
        if site_of(before["url"]) != site_of(form["url"]):
            return True
        if step["anchor"]:  # a step without words is a redirect or a frame
            break
    return False
