"""Which results are wanted, and in what order."""

from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Text, exists, func, literal_column, or_, select

from storage.place_tables import lists_place
from storage.queries.paging import ListOrder, read_moment
from storage.schema import offers, results
from storage.site_tables import LAST_PLACE, ROW_OFFERS, row_seeds, site_rows
from storage.text.folding import search_words

STATUSES = ("live", "unreachable", "gone")
CURRENT = ("live", "unreachable")
FACETS = ("status", "mode", "language", "topic")  # in the order of the index
_OFFERED = results.alias("offered")
_TITLE_KEY_LENGTH = 40
_ROUNDING = 0.005  # a score is shown with two decimals, and a bound takes in all that are shown as it


class Sort(StrEnum):
    """What a list of results can be ordered by."""

    SCORE = "score"
    SITE = "site"
    TITLE = "title"
    FIRST_SEEN = "first_seen"
    LAST_SEEN = "last_seen"


@dataclass(frozen=True)
class Selection:
    """A result must have one of the values of each facet that has any."""

    status: tuple[str, ...] = CURRENT
    mode: tuple[str, ...] = ()
    language: tuple[str, ...] = ()
    topic: tuple[str, ...] = ()
    search: str = ""
    place: str | None = None
    site: str | None = None
    host: str | None = None  # narrows `site`
    min_score: float | None = None
    max_score: float | None = None
    since: datetime | None = None  # these two bound first_seen
    until: datetime | None = None
    seen_since: datetime | None = None
    sort: Sort = Sort.SCORE
    reverse: bool = False

    def is_narrowed(self) -> bool:
        """Whether any search or filter is set. The order does not count."""
        return bool(self.search or self.filters_in_use())

    def filters_in_use(self) -> list[str]:
        changed = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
        return [name for name in changed if name not in ("search", "host", "sort", "reverse")]

    def conditions(self) -> list[ColumnElement[bool]]:
        chosen = [self._facet_column(facet).in_(values) for facet in FACETS if (values := getattr(self, facet))]
        return chosen + self.conditions_beside_facets()

    def conditions_beside_facets(self) -> list[ColumnElement[bool]]:
        found = [~results.c.rejected]
        if self.site:
            found.append(results.c.site == self.site)
        if self.place:
            found.append(lists_place(self.place))
        if self.host:
            found.append(or_(results.c.host == self.host, results.c.host.endswith(f".{self.host}", autoescape=True)))
        lower = (
            (results.c.score + _ROUNDING, self.min_score),
            (results.c.first_seen, self.since),
            (results.c.last_seen, self.seen_since),
        )
        upper = (results.c.score - _ROUNDING, self.max_score), (results.c.first_seen, self.until)
        found += [column >= bound for column, bound in lower if bound is not None]
        found += [column <= bound for column, bound in upper if bound is not None]
        return found + list(map(_has_word, search_words(self.search)))

    def order(self) -> ListOrder:
        """Names from A to Z; the best and the latest first."""
        match self.sort:
            case Sort.SCORE:
                return ListOrder(results.c.score, results.c.id, float, not self.reverse)
            case Sort.SITE:
                return ListOrder(results.c.site, results.c.id, str, self.reverse)
            case Sort.TITLE:
                title = func.substr(results.c.search_text, 1, _TITLE_KEY_LENGTH, type_=Text)
                return ListOrder(title, results.c.id, str, self.reverse)
        return ListOrder(results.c[self.sort], results.c.id, read_moment, not self.reverse)

    def _facet_column(self, facet: str) -> ColumnElement[Any]:
        """An expression in place of the column keeps SQLite from an index that starts with it.

        The index by site would mean reading each row whole; the one by status, sorting what is ranked already.
        """
        disguised = facet == "topic" or self.sort is Sort.SCORE
        return results.c[facet].concat(literal_column("''")) if disguised else results.c[facet]


def _has_word(word: str) -> ColumnElement[bool]:
    """A word may stand in a result's own text, or in a row that offers it: a vendor's form names no station."""
    offered = select(offers.c.result_id).select_from(site_rows.join(ROW_OFFERS, row_seeds.c.row_id == site_rows.c.id))
    in_row = site_rows.c.place != LAST_PLACE, site_rows.c.search_text.contains(word, autoescape=True)
    # A form that is gone is still known by the station that had it.
    form_is_gone = exists().where(_OFFERED.c.id == offers.c.result_id, _OFFERED.c.status == "gone")
    is_offered = results.c.id.in_(offered.where(*in_row, (offers.c.status != "gone") | form_is_gone))
    return results.c.search_text.contains(word, autoescape=True) | is_offered
