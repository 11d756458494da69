"""Each list's filter as people type it. A `select_` function's parameters are its options and its query parameters."""

import inspect
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from formscout.inputs.moments import parse_moment
from formscout.output.terminal import printable
from recognition.errors import InputError
from storage.crawl.offers import SELLS
from storage.queries.changes import KINDS, ChangeFilter
from storage.queries.paging import is_id
from storage.queries.selection import CURRENT, STATUSES, Selection, Sort
from storage.seeds import Origin
from storage.site_tables import SiteVerdict
from storage.sites.listing import SiteFilter
from storage.text.folding import search_words
from storage.text.storable import storable

MAX_SEARCH_LENGTH = 2000
MAX_SEARCH_WORDS = 20
_WHEN = "A date, or a span such as 7d."
if TYPE_CHECKING:
    Many = Iterable[str] | None
else:
    Many = list[str] | None
TopicName = Annotated[str | None, Option(metavar="NAME", help="Only this topic.")]


def _either(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"


def select_results(
    *,
    search: Annotated[str, Option(metavar="TEXT", help="Words to find in titles, labels and addresses.")] = "",
    topic: Annotated[Many, Option(metavar="NAME", help="Only this topic.")] = None,
    site: Annotated[str | None, Option(metavar="DOMAIN", help="Only this site or host.")] = None,
    mode: Annotated[Many, Option(metavar="NAME", help="Only this mode, such as bus or rail.")] = None,
    language: Annotated[Many, Option(metavar="CODE", help="Only this language, such as zh.")] = None,
    status: Annotated[Many, Option(metavar="NAME", help="live, unreachable, gone or all; else all but gone.")] = None,
    place: Annotated[str | None, Option(metavar="NAME", help="Only the forms that list this place.")] = None,
    min_score: Annotated[float | None, Option(metavar="X", help="The lowest score, from 0 to 1.")] = None,
    max_score: Annotated[float | None, Option(metavar="X", help="The highest score.")] = None,
    since: Annotated[str | None, Option(metavar="WHEN", help=f"First seen from then on. {_WHEN}")] = None,
    until: Annotated[str | None, Option(metavar="WHEN", help="First seen up to then.")] = None,
    seen_since: Annotated[str | None, Option(metavar="WHEN", help="Last seen from then on.")] = None,
    sort: Annotated[Sort, Option(case_sensitive=False, help="The best, the latest or A first.")] = Sort.SCORE,
    reverse: Annotated[bool, Option("--reverse", help="The other way round.")] = False,
) -> Selection:
    _check_search(search)
    _check_search(place or "")
    if any(score is not None and not 0 <= score <= 1 for score in (min_score, max_score)):
        raise InputError("a score is a number from 0 to 1")
    site, host = _site_and_host(site) if site and site.strip() else (None, None)
    return Selection(
        status=_among(status, STATUSES, "status") or CURRENT,
        mode=_lower_values(mode),
        language=tuple(code for typed in _values(language) for code in _languages(typed)),
        topic=_values(topic),
        search=search,
        place=_text(place),
        site=site,
        host=host,
        min_score=min_score,
        max_score=max_score,
        since=_moment(since),
        until=_moment(until, end_of_day=True),
        seen_since=_moment(seen_since),
        sort=sort,
        reverse=reverse,
    )


def select_changes(
    since: Annotated[str | None, Option(metavar="WHEN", help=f"{_WHEN} Else the last night's start.")] = None,
    topic: TopicName = None,
    kind: Annotated[Many, Option(metavar="NAME", help="Only new, changed, gone or back.")] = None,
) -> ChangeFilter:
    return ChangeFilter(_moment(since), _text(topic), _among(kind, KINDS, "kind") or KINDS)


def select_sites(
    search: Annotated[str, Option(metavar="TEXT", help="Words to find in a row's cells and addresses.")] = "",
    verdict: Annotated[Many, Option(metavar="NAME", help=f"Only {_either(SiteVerdict)}.")] = None,
    reason: Annotated[Many, Option(metavar="NAME", help="Only this reason, such as qr_code or http_404.")] = None,
    vendor: Annotated[str | None, Option(metavar="NAME", help="Only this vendor's sites, by domain or name.")] = None,
    sheet: Annotated[str | None, Option(metavar="FILE", help="Only the rows of this sheet.")] = None,
    topic: TopicName = None,
    origin: Annotated[Many, Option(metavar="NAME", help="user, starter, search or all; else your own seeds.")] = None,
    sells: Annotated[Many, Option(metavar="HOW", help=f"Only {_either(SELLS)}.")] = None,
    check: Annotated[bool, Option("--check", help="Only the rows that a person should look at.")] = False,
    corrected: Annotated[bool, Option("--corrected", help="Only the rows that a person has corrected.")] = False,
    product: Annotated[int | None, Option(metavar="ID", help="Only the sites that run this form's product.")] = None,
    where: Annotated[Many, Option(metavar="HEADING=VALUE", help="Only this value in a column of yours.")] = None,
) -> SiteFilter:
    _check_search(search)
    if product is not None and not is_id(product):
        raise InputError("a product is named by the id of one of its forms")
    is_address = vendor is not None and "." in vendor and " " not in vendor.strip()
    return SiteFilter(
        search=search.strip(),
        sells=_among(sells, SELLS, "way to sell"),
        check=check,
        corrected=corrected,
        verdict=_among(verdict, tuple(map(str, SiteVerdict)), "verdict"),
        reason=_lower_values(reason),
        vendor=_site_and_host(vendor)[0] if vendor and is_address else _text(vendor),
        product=product,
        where=tuple(map(_heading_and_value, filter(None, where or ()))),
        sheet=_text(sheet),
        topic=_text(topic),
        origin=_among(origin, tuple(map(str, Origin)), "origin"),
    )


def select_causes(
    cause: Annotated[Many, Option(metavar="NAME", help="Only the failures with this cause, such as dns.")] = None,
) -> tuple[str, ...]:
    return _lower_values(cause)


def filtered_by(select: Callable[..., object]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of `select`, and hand it the filter as its first argument."""
    options = dict(inspect.signature(select).parameters)
    if "search" in options:
        words = Annotated[Many, Argument(metavar="WORDS", help="The same as --search.")]
        options["words"] = options["search"].replace(name="words", annotation=words, default=None)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_filter(**given: Any) -> None:
            typed = {name: given.pop(name) for name in options}
            if words := typed.pop("words", None):
                typed["search"] = " ".join([typed["search"], *words]).strip()
            command(select(**typed), **given)

        _, *own = inspect.signature(command).parameters.values()
        parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*options.values(), *own)]
        with_filter.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_filter.__annotations__ = {one.name: one.annotation for one in parameters}
        return with_filter

    return decorate


def _heading_and_value(typed: str) -> tuple[str, str]:
    parts = re.fullmatch(r"((?:[^=]|==)+)=(.*)", storable(typed), re.DOTALL)
    if not parts:
        raise InputError(f"'{typed}' names no column and value: write HEADING=VALUE")
    return parts[1].replace("==", "=").strip(), parts[2].strip()


def _text(typed: str | None) -> str | None:
    return printable(typed or "").strip() or None


def _lower_values(typed: Many) -> tuple[str, ...]:
    return tuple(value.lower() for value in _values(typed))


def _check_search(search: str) -> None:
    if len(search) > MAX_SEARCH_LENGTH or len(search_words(search)) > MAX_SEARCH_WORDS:
        raise InputError(f"a search may have {MAX_SEARCH_WORDS} words and {MAX_SEARCH_LENGTH} characters at most")


def _moment(text: str | None, end_of_day: bool = False) -> datetime | None:
    return parse_moment(text, end_of_day) if text else None


def _values(typed: Many) -> tuple[str, ...]:
    """An option may be repeated, or hold a list with commas."""
    return tuple(value for text in typed or () for part in printable(text).split(",") if (value := part.strip()))


def _languages(typed: str) -> tuple[str, ...]:
    """As they are stored: without a region, but Chinese with its script."""
    language, *rest = typed.lower().replace("_", "-").split("-")
    if language != "zh":
        return (language,)
    if not rest:
        return "zh-Hans", "zh-Hant"
    return ("zh-Hant",) if rest[0] in ("hant", "tw", "hk", "mo") else ("zh-Hans",)


def _among(typed: Many, known: tuple[str, ...], what: str) -> tuple[str, ...]:
    values = _lower_values(typed)
    for value in values:
        if value not in (*known, "all"):
            raise InputError(f"'{value}' is not a {what}: choose from {', '.join(known)} and all")
    return tuple(value for value in known if value in values or "all" in values)


def _site_and_host(typed: str) -> tuple[str, str | None]:
    """A domain, with or without www, stands for its whole site; any other host for itself."""
    from recognition.hosts import host_of, normalise, site_of  # loads the suffix list

    text = printable(typed).strip()
    url = normalise(text if "://" in text else f"http://{text}")
    if url is None:
        raise InputError(f"'{typed}' is not a site: give a domain such as example.com")
    site, host = site_of(url), host_of(url)
    return site, None if host.removeprefix("www.") == site else host
