"""Filters as people type them, on the command line or in an address, checked and made into queries."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from formscout.inputs.dates import parse_moment
from formscout.output.terminal import printable
from recognition.errors import InputError
from storage.queries.changes import KINDS, ChangeFilter
from storage.queries.selection import CURRENT, STATUSES, Selection, Sort
from storage.seeds import Origin
from storage.site_tables import SiteVerdict
from storage.sites.listing import SiteFilter
from storage.text.folding import search_words

MAX_SEARCH_LENGTH = 2000
MAX_SEARCH_WORDS = 20


def select_results(
    *,
    search: str = "",
    topic: Sequence[str] = (),
    site: str | None = None,
    mode: Sequence[str] = (),
    language: Sequence[str] = (),
    status: Sequence[str] = (),
    min_score: float | None = None,
    max_score: float | None = None,
    since: str | None = None,
    until: str | None = None,
    seen_since: str | None = None,
    sort: Sort = Sort.SCORE,
    reverse: bool = False,
) -> Selection:
    _check_search(search)
    if any(score is not None and not 0 <= score <= 1 for score in (min_score, max_score)):
        raise InputError("a score is a number from 0 to 1")
    site, host = _site_and_host(site) if site and site.strip() else (None, None)
    return Selection(
        status=_among(status, STATUSES, "status") or CURRENT,
        mode=_values(value.lower() for value in mode),
        language=tuple(code for typed in _values(language) for code in _languages(typed)),
        topic=_values(topic),
        search=search,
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


def select_changes(since: str | None, topic: str | None, kind: Sequence[str]) -> ChangeFilter:
    return ChangeFilter(_moment(since), topic and printable(topic), _among(kind, KINDS, "kind") or KINDS)


def select_sites(
    search: str,
    verdict: Sequence[str],
    reason: Sequence[str],
    vendor: str | None,
    sheet: str | None,
    topic: str | None,
    origin: Sequence[str],
) -> SiteFilter:
    _check_search(search)
    return SiteFilter(
        search=search.strip(),
        verdict=_among(verdict, tuple(map(str, SiteVerdict)), "verdict"),
        reason=_values(text.lower() for text in reason),
        vendor=_site_and_host(vendor)[0] if vendor and vendor.strip() else None,
        sheet=printable(sheet) if sheet else None,
        topic=printable(topic) if topic else None,
        origin=_among(origin, tuple(map(str, Origin)), "origin"),
    )


def _check_search(search: str) -> None:
    if len(search) > MAX_SEARCH_LENGTH or len(search_words(search)) > MAX_SEARCH_WORDS:
        raise InputError(
            "a search may have {words} words and {length} characters at most",
            words=MAX_SEARCH_WORDS,
            length=MAX_SEARCH_LENGTH,
        )


def _moment(text: str | None, end_of_day: bool = False) -> datetime | None:
    return parse_moment(text, end_of_day) if text else None


def _values(typed: Iterable[str]) -> tuple[str, ...]:
    """An option may be repeated, or hold a list with commas."""
    return tuple(value for text in typed for part in printable(text).split(",") if (value := part.strip()))


def _languages(typed: str) -> tuple[str, ...]:
    """As they are stored: without a region, but Chinese with its script."""
    language, *rest = typed.lower().replace("_", "-").split("-")
    if language != "zh":
        return (language,)
    if not rest:
        return "zh-Hans", "zh-Hant"
    return ("zh-Hant",) if rest[0] in ("hant", "tw", "hk", "mo") else ("zh-Hans",)


def _among(typed: Sequence[str], known: tuple[str, ...], what: str) -> tuple[str, ...]:
    values = _values(text.lower() for text in typed)
    for value in values:
        if value not in (*known, "all"):
            raise InputError(
                "'{value}' is not a {what}: choose from {known} and all", value=value, what=what, known=", ".join(known)
            )
    return tuple(value for value in known if value in values or "all" in values)


def _site_and_host(typed: str) -> tuple[str, str | None]:
    """A domain, with or without www, stands for its whole site; any other host for itself."""
    from recognition.hosts import host_of, normalise, site_of  # loads the suffix list

    text = printable(typed).strip()
    url = normalise(text if "://" in text else f"http://{text}")
    if url is None:
        raise InputError("'{text}' is not a site: give a domain such as example.com", text=typed)
    site, host = site_of(url), host_of(url)
    return site, None if host.removeprefix("www.") == site else host
