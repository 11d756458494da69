"""The list of sites, its exports, and the vendors that they share."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from starlette.requests import Request
from starlette.responses import Response

from crawler.monitor.settle import refresh_stale
from formscout.inputs.filters import select_sites
from formscout.output.sites import by_vendor, site_tables
from formscout.web.downloads import download_tables
from formscout.web.parameters import Db, Paging, TopicName
from formscout.web.rendering import render
from storage.queries.paging import Row
from storage.site_tables import SiteVerdict
from storage.sites.listing import SiteFilter, chosen_sheets, page_of_sites, stream_sites

router = APIRouter()
_MOST_PLATFORMS = 200


def _site_filter(
    database: Db,
    q: Annotated[str, Query(description="Words to find in a row's cells and addresses.")] = "",
    verdict: Annotated[
        list[str] | None, Query(description="found, none, unreachable, unfinished or no_address.")
    ] = None,
    reason: Annotated[list[str] | None, Query(description="Only these reasons, such as qr_code or http_404.")] = None,
    vendor: Annotated[str | None, Query(description="Only the sites that sell through this domain.")] = None,
    sheet: Annotated[str | None, Query(description="Only the rows of the sheet with this name or path.")] = None,
    topic: TopicName = None,
    origin: Annotated[list[str] | None, Query(description="user, starter, search or all; else your own.")] = None,
) -> SiteFilter:
    refresh_stale(database)
    return select_sites(q, verdict or (), reason or (), vendor, sheet, topic, origin or ())


SelectedSites = Annotated[SiteFilter, Depends(_site_filter)]


@router.get("/sites")
def sites(request: Request, database: Db, wanted: SelectedSites, window: Paging) -> Response:
    page, tally = page_of_sites(database, wanted, window)
    verdicts, reasons = Counter[str](), Counter[str]()
    for (verdict, reason), count in tally.counts.items():
        if not wanted.reason or reason in wanted.reason:
            verdicts[verdict] += count
        if reason and (not wanted.verdict or verdict in wanted.verdict):
            reasons[reason] += count
    facets = {
        "verdict": {verdict: verdicts[verdict] for verdict in SiteVerdict if verdicts[verdict]},
        "reason": dict(reasons.most_common()),
    }
    sheets = list(dict.fromkeys(sheet.name for sheet in chosen_sheets(database, SiteFilter(topic=wanted.topic))))
    values: dict[str, Any] = {"page": page, "total": tally.total, "facets": facets, "sheets": sheets}
    return render(request, "sites.html", wanted=wanted, is_narrowed=wanted != SiteFilter(), **values)


@router.get("/sites/vendors")
def vendors(request: Request, database: Db, wanted: SelectedSites) -> Response:
    platforms = by_vendor(database, wanted)
    return render(request, "vendors.html", platforms=platforms[:_MOST_PLATFORMS], total=len(platforms))


def _exported_rows(database: Db, wanted: SelectedSites) -> Iterator[Iterator[Row]]:
    with closing(stream_sites(database, wanted)) as rows:  # a cancelled download would keep its connection
        yield rows


@router.get("/sites/export.{extension}")
def export(
    database: Db, wanted: SelectedSites, rows: Annotated[Iterator[Row], Depends(_exported_rows)], extension: str
) -> Response:
    return download_tables(site_tables(database, wanted, rows, f".{extension}"), "sites", extension)
