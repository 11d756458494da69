import re
from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from crawler.home import home, learned_topics
from crawler.options import CrawlOptions
from crawler.seeds.search_services import SETUP, provider_from_environment
from crawler.seeds.seed_lists import read_seeds
from formscout.cli import load_command, new_app
from formscout.notifying.notify import check_targets
from formscout.output.exporting import check_export
from formscout.schedule.system_entries import NightlyJob, cron_entry, nightly_command, systemd_units
from formscout.schedule.timer import Nights, keep_schedule, local_zone, parse_time
from recognition.errors import InputError
from recognition.topics.folder import load_topic

app = new_app()


class Scheduler(StrEnum):
    """What `--print` can write an entry for."""

    CRON = "cron"
    SYSTEMD = "systemd"


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    options_metavar="[OPTIONS] [OPTIONS OF NIGHTLY]",
)
def schedule(
    context: typer.Context,
    at: Annotated[str, typer.Option(metavar="HH:MM", help="The local time of each run.")] = "02:00",
    entry: Annotated[
        Scheduler | None,
        typer.Option("--print", case_sensitive=False, help="Print an entry for that scheduler instead."),
    ] = None,
) -> None:
    """Run the nightly crawl every night, and make up a missed night once.

    Every option of `formscout nightly` is passed on, as in: formscout schedule --at 03:30 --export forms.csv
    """
    nights = Nights(parse_time(at), local_zone())
    topic = _check_nightly(context.args, timer=entry is None)
    if entry is Scheduler.CRON:
        print(cron_entry(NightlyJob.here(context.args), nights.at))
    elif entry is Scheduler.SYSTEMD:
        name = re.sub(r"[^a-zA-Z0-9_-]", lambda found: found[0].encode().hex(), f"formscout-{topic}")
        print(systemd_units(NightlyJob.here(context.args), nights, name))
    else:
        keep_schedule(nights, nightly_command(context.args), home() / "schedule" / f"{topic}.next")


def _check_nightly(words: list[str], timer: bool) -> str:
    """Refuse a mistake in the options now, and not at two in the morning. Return the topic's name."""
    given = load_command("nightly").make_context("nightly", list(words)).params
    names = {field.name for field in fields(CrawlOptions)}
    options = CrawlOptions.parse({name: value for name, value in given.items() if name in names and value is not None})
    load_topic(options.topic, learned_topics())
    for source in given["seeds"] or ():
        read_seeds(source, given["column"] or ())
    check_targets(given["notify"] or ())
    if given["export"]:
        check_export(Path(given["export"]), given["seeds"] or ())
    # An entry's provider may be named in the keys file alone.
    if provider_from_environment() is None and given["search"] and timer:
        raise InputError(f"--search needs a search service: {SETUP}")
    return options.topic
