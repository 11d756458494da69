"""A run's report in words: what it found, why it stopped and what to type next."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from crawler.frontier.reasons import Reason
from crawler.options import CrawlOptions
from crawler.render.browser import INSTALL_HINT
from storage import outcomes
from storage.crawl.offers import ONLINE, SELLS
from storage.events import Code
from storage.queries.paging import Tally
from storage.site_tables import SiteVerdict

if TYPE_CHECKING:  # the lists use these words too, and need no crawler
    from crawler.runs.end import Report

_CAUSES_NAMED = 5
_GO_ON = "Run the same command to go on."


def summary_lines(report: Report) -> Iterator[str]:
    run = report.run
    if run.reason == Reason.UNREACHABLE:
        yield f"No seed could be reached ({_failures(report)})."
        yield "Check the network and the http_proxy and https_proxy variables. `formscout demo` needs no network."
        return
    if run.reason == Reason.OUR_OUTAGE:
        yield f"The run failed: {run.error}. That is more likely our network than theirs, so no answer was changed."
        yield "Check the network, any sign-in page of it, and the http_proxy and https_proxy variables."
        return
    seconds = (run.ended_at - run.started_at).total_seconds()
    rendered = f", rendered {run.renders:,}" if run.renders else ""
    yield f"Fetched {count(run.fetches, 'page')}{rendered} in {_span(seconds)}. {found(report)}"
    if report.sites.total:
        *selling, verdicts = site_lines(report.sites)
        yield from [*selling, f"{verdicts} `formscout sites` gives the reasons."]
    if failures := _failures(report):
        yield f"Not read: {failures}. `formscout runs --failures` lists them."
    if forbidden := report.outcomes.get(outcomes.ROBOTS):
        yield f"robots.txt forbids {count(forbidden, 'page')}."
    if waiting := report.outcomes.get(outcomes.NEEDS_BROWSER):
        remedy = "raise --max-renders" if report.has_browser else INSTALL_HINT
        remedy = "use --render auto" if run.options["render"] == "never" else remedy
        yield f"{count(waiting, 'page')} may have a form that only a browser sees: {remedy}."
    yield _why_stopped(report)
    if run.reason != Reason.FAILED:
        yield f"Next: {_next_step(report)}"


def site_lines(sites: Tally) -> Iterator[str]:
    """Yield a line on how the sites sell, if their topic does, and one on their verdicts."""
    selling, verdicts = sites.facets["sells"], sites.facets["verdict"]
    if ways := ", ".join(f"{selling[way]:,} {way}" for way in SELLS if selling[way]):
        yield f"Selling online: {sum(selling[way] for way in ONLINE):,} of {count(selling.total(), 'site')} ({ways})."
    each = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in SiteVerdict if verdicts[verdict])
    yield f"{count(sites.total, 'site')}: {each}."


def found(report: Report) -> str:
    changes, statuses = report.change_counts, report.statuses
    new_offers = sum(change["code"] == Code.OFFER_ADDED for change in report.changes)
    told = [count(changes["new"] - new_offers + report.unsettled, "new page" if report.of_pages else "new form")]
    if new_offers:
        told.append(count(new_offers, "new offer"))
    told += [f"{changes[kind]:,} {kind}" for kind in ("changed", "gone", "back") if changes[kind]]
    unreachable = statuses.get("unreachable", 0)
    total = count(statuses.get("live", 0) + unreachable, "result")
    return f"Found {', '.join(told)}; {total} in all{f', {unreachable:,} of them unreachable' if unreachable else ''}."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _failures(report: Report) -> str:
    failed = [
        (cause, pages)
        for cause, pages in report.outcomes.items()
        if cause not in {outcomes.NEEDS_BROWSER, *outcomes.NOT_FAILURES}
    ]
    named = [f"{pages:,} {cause}" for cause, pages in failed[:_CAUSES_NAMED]]
    rest = sum(pages for _, pages in failed[_CAUSES_NAMED:])
    return ", ".join([*named, f"{rest:,} other"] if rest else named)


def _why_stopped(report: Report) -> str:
    run = report.run
    match run.reason:
        case Reason.FAILED:
            return f"The crawl failed: {run.error}. What was committed is kept."
        case Reason.INTERRUPTED:
            return f"Interrupted. {_GO_ON}"
        case Reason.MAX_PAGES:
            return f"Stopped at the budget of {count(run.options['max_pages'], 'page')} (--max-pages). {_GO_ON}"
        case Reason.MAX_TIME:
            return f"Stopped at the deadline of {_span(run.options['max_time'])} (--max-time). {_GO_ON}"
        case Reason.FINISHED if report.others_at_work:
            return "Stopped: another crawl is at work on the remaining sites."
        case Reason.FINISHED if report.closed_sites:
            sites = count(report.closed_sites, "site")
            return f"Stopped: what is left is on {sites} that reached --site-pages or must be asked later. {_GO_ON}"
        case Reason.FINISHED:
            return "Stopped: no link worth following is left."
    return f"Stopped by Scrapy: {run.reason}. {_GO_ON}"


def _next_step(report: Report) -> str:
    topic = "" if report.run.topic == CrawlOptions.topic else f" --topic {report.run.topic}"
    if report.run.kind == "nightly":
        return f"`formscout changes{topic}` lists the changes, `formscout digest` the news."
    if report.statuses:
        return f"`formscout results{topic}` lists them, `formscout nightly{topic}` re-checks them."
    return f"`formscout crawl{topic} --seeds FILE_OR_URL` starts from more sites."


def _span(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
