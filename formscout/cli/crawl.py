"""`formscout crawl`, and the options that `formscout nightly` shares with it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from crawler.options import CrawlOptions, Order, Render, seconds
from formscout.cli import ColumnOption, new_app
from recognition.verdict import Method

app = new_app()
_USUAL = CrawlOptions()


def crawl(
    context: typer.Context,
    topic: Annotated[str, Option(metavar="NAME", help="The kind of form to look for.")] = _USUAL.topic,
    seeds: Annotated[
        list[str] | None, Option(metavar="FILE_OR_URL", help="Where to start; remembered. Repeatable.")
    ] = None,
    column: ColumnOption = None,
    search: Annotated[
        list[str] | None, Option(metavar="QUERY", help="Take a web search's first 50 hits as seeds. Repeatable.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="SEED", help="Read just this seed's site again, now. Repeatable.")
    ] = None,
    max_pages: Annotated[
        int | None, Option(metavar="N", help="Pages to fetch in all; else enough for the seeds.")
    ] = None,
    site_pages: Annotated[int, Option(metavar="N", help="Pages to fetch from one site.")] = _USUAL.site_pages,
    max_time: Annotated[str, Option(metavar="SPAN", help="A hard deadline, such as 90, 15m or 2h.")] = "4h",
    delay: Annotated[float, Option(metavar="SECONDS", help="The least pause on one host.")] = _USUAL.delay,
    order: Annotated[Order, Option(case_sensitive=False, help="breadth turns the link model off.")] = _USUAL.order,
    render: Annotated[Render, Option(case_sensitive=False, help="Whether to use a browser.")] = _USUAL.render,
    max_renders: Annotated[int | None, Option(metavar="N", help="Pages to render; else four for each seed.")] = None,
    method: Annotated[Method, Option(case_sensitive=False, help="How to recognise a form.")] = _USUAL.method,
    threshold: Annotated[float | None, Option(metavar="SCORE", help="The least score of a match.")] = None,
    workers: Annotated[int, Option(metavar="N", help="Crawl processes, among which the sites are split.")] = 1,
    cluster: Annotated[bool, Option("--cluster", help="Leave the crawling to `formscout worker`.")] = False,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Afterwards replace this .csv, .jsonl or .xlsx with the results.")
    ] = None,
    warc: Annotated[str | None, Option(metavar="FILE", help="Add each page that is read to this .warc.gz.")] = None,
    notify: Annotated[
        list[str] | None,
        Option(metavar="URL", envvar="FORMSCOUT_NOTIFY", help="An Apprise URL to tell of changes and failures."),
    ] = None,
) -> None:
    from formscout.cli.crawling import Job, run_job

    options = CrawlOptions(
        topic=topic,
        nightly=context.info_name == "nightly",
        max_pages=max_pages,
        site_pages=site_pages,
        max_time=seconds(max_time),
        max_renders=max_renders,
        delay=delay,
        order=order,
        render=render,
        workers=workers,
        method=method,
        threshold=threshold,
        warc=warc,
        only=only or [],
    )
    raise typer.Exit(run_job(Job(options, seeds or [], column or [], search or [], cluster, export, notify or [])))


app.command(help="Find the pages that carry a topic's form. Run again, it goes on where it stopped.")(crawl)
