"""Decide whether a form that is new to its page is one that its host already has."""

from itertools import pairwise
from typing import Any

from crawler.changes.outline import Outline, are_interchangeable, differences, same_mode, shape_of, variant_of
from crawler.changes.scopes import Scope, SeedScopes, plain_host
from crawler.urls import site_of
from storage.crawl import evidence
from storage.crawl.results import Form
from storage.database import Connection

_MAX_VARIANTS = 40  # more forms of one shape than this are one box, whose hidden value varies for some other reason


def find_twin(connection: Connection, topic: str, scopes: SeedScopes, form: Form, besides: int | None = None) -> Any:
    """Return a sighting of the same form on the same host, or None. One that has a result is preferred."""
    outline: Outline = form["outline"]
    host, shape = plain_host(form["url"]), shape_of(outline)

    def alike(variant: str | None) -> list[Any]:
        found = evidence.sightings_like(connection, topic, host, shape, variant, _MAX_VARIANTS)
        found = [one for one in found if one.id != besides and same_mode(one.outline, outline)]
        return [one for one in found if not differences(one.outline, outline)]

    twins = alike(variant_of(outline))
    if all(twin.result_id is None for twin in twins):
        others = alike(None)
        are_many = len({one.result_id for one in others}) >= _MAX_VARIANTS - 1
        twins += [one for one in others if _is_same_box(one, form, scopes, are_many)]
    return min(twins, key=lambda twin: twin.result_id is None, default=None)


def _is_same_box(other: Any, form: Form, scopes: SeedScopes, are_many: bool) -> bool:
    """Forms that differ only in a hidden value are one for each branch, unless they look like one box on many pages."""
    url, outline = form["url"], form["outline"]
    if are_interchangeable(other.outline, outline) or Scope.of(other.url) == Scope.of(url):
        return True
    if _was_entered_from_outside(form) or scopes.owners(url) != scopes.owners(other.url):
        return False
    return are_many or outline.get("posts_back", False) or Scope.of(other.url).holds(url)


def _was_entered_from_outside(form: Form) -> bool:
    """Return whether another site links to the page or frames it, as a station does with its page at a vendor."""
    for before, step in reversed(list(pairwise(form.get("path", [])))):
        if site_of(before["url"]) != site_of(form["url"]):
            return True
        if step["anchor"]:  # a step without words is a redirect or a frame
            break
    return False
