from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from crawler.home import database_url, learned_topics
from crawler.monitor.settle import refresh_stale
from crawler.runs.summary import count
from crawler.seeds.remembering import forget_sheet, remember
from crawler.seeds.seed import Seed, shown
from crawler.seeds.seed_lists import SeedList, read_seeds
from formscout.cli import ColumnOption, new_app
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.terminal import tell
from recognition.errors import InputError
from recognition.hosts import host_of, site_of
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from storage import seeds as stored
from storage.crawl.runs import last_run
from storage.database import Database
from storage.seeds import Origin

app = new_app()
_COLUMNS = ("url", "site", "origin", "query", "blocked", "added_at")
_TOPIC = "ticketing"

TopicName = Annotated[str | None, typer.Option(metavar="NAME", help=f"Whose seeds.  [default: {_TOPIC}]")]
Blocked = Annotated[bool, typer.Option("--blocked", help="List the blocked sites instead.")]
Sources = Annotated[list[str], typer.Argument(metavar="SOURCE...", help="A URL, a domain, a list or a sheet.")]


@app.callback(invoke_without_command=True)
def seeds(
    context: typer.Context, topic: TopicName = None, blocked: Blocked = False, style: FormatOption = Format.TABLE
) -> None:
    """List, add, remove and block the sites to start from. Alone, it lists them."""
    context.default_map = dict.fromkeys(("add", "remove"), {"topic": topic})  # noqa: RUF024 - only read
    context.default_map["list"] = {"topic": topic, "blocked": blocked, "style": style}
    if context.invoked_subcommand is None:
        list_(topic, blocked, style)


@app.command("list")
def list_(topic: TopicName = None, blocked: Blocked = False, style: FormatOption = Format.TABLE) -> None:
    """List the remembered seeds."""
    topic = _known(topic).name
    with Database(database_url()).read() as connection:
        rows, barred = stored.list_seeds(connection, topic), stored.list_blocked(connection)
    if blocked:
        print_rows([{"site": site} for site in sorted(barred)], ["site"], style, if_empty="No site is blocked.")
        return
    rows = [row | {"site": site_of(row["url"]), "blocked": site_of(row["url"]) in barred} for row in rows]
    brief = [column for column in _COLUMNS if column != "site" and any(row[column] for row in rows)]
    if_empty = "No seeds yet, so a crawl uses the topic's starter seeds. `formscout seeds add URL` adds your own."
    print_rows(rows, _COLUMNS, style, brief, if_empty)
    if barred and style is Format.TABLE:
        tell(f"{count(len(barred), 'site')} blocked; see `formscout seeds --blocked`.")


@app.command()
def add(sources: Sources, topic: TopicName = None, column: ColumnOption = None) -> None:
    """Remember seeds for every later crawl."""
    topic, lists = _known(topic).name, [_read(source, column or ()) for source in sources]
    database = Database(database_url())
    with database.write() as connection:
        before = stored.count_seeds(connection, topic)
        known = stored.count_known(connection, topic, (seed.url for seed in _each_seed(lists))) if before else 0
        dropped = remember(connection, topic, lists, tell)
        added = stored.count_seeds(connection, topic) - before + dropped
        blocked, has_run = stored.list_blocked(connection), last_run(connection, topic)
    if has_run:  # else all are unfinished as they stand
        refresh_stale(database)
    tell(f"Added {count(added, 'seed')}{f'; {known} known already' if known else ''}.")
    for site in sorted(blocked and blocked.intersection(site_of(seed.url) for seed in _each_seed(lists))):
        tell(f"{site} is blocked, and is not visited until `formscout seeds unblock {site}`.")


@app.command()
def remove(
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="SOURCE...", help="A URL, a seed file, or a domain for all its seeds.")
    ] = None,
    origin: Annotated[Origin | None, typer.Option(case_sensitive=False, help="The seeds that came this way.")] = None,
    topic: TopicName = None,
) -> None:
    """Forget seeds. What was found from them stays, and is still re-checked."""
    if not sources and not origin:
        raise InputError("name the seeds to remove: a URL, a domain, a seed file, or --origin")
    topic, database = _known(topic).name, Database(database_url())
    with database.write() as connection:
        in_sheets = {source: forget_sheet(connection, topic, source) for source in sources or ()}
        others = {source: _read(source).seeds for source, seeds in in_sheets.items() if seeds is None}
        listed = stored.list_seeds(connection, topic) if others or not sources else []
        urls = {row["url"] for row in listed if origin in (None, row["origin"])}
        urls = _named(others, urls) if sources else urls
        removed = stored.remove_seeds(connection, topic, ((url, site_of(url)) for url in urls))
    refresh_stale(database)
    tell(f"Removed {count(removed + sum(filter(None, in_sheets.values())), 'seed')}.")


@app.command()
def block(sources: Sources) -> None:
    """Never visit these sites, on any of their hosts and for any topic. A running crawl obeys too."""
    sites = _sites(sources)
    with Database(database_url()).write() as connection:
        for site in sites:
            stored.block_site(connection, site)
    tell(f"Blocked {_listed(sites)}, with all subdomains.")


@app.command()
def unblock(sources: Sources) -> None:
    """Allow blocked sites again."""
    sites = _sites(sources)
    with Database(database_url()).write() as connection:
        freed = [site for site in sites if stored.unblock_site(connection, site)]
    if not freed:
        raise InputError(f"there is no block on {_listed(sites)}; see `formscout seeds --blocked`")
    tell(f"Unblocked {_listed(freed)}.")


def _known(topic: str | None) -> Topic:
    return load_topic(topic or _TOPIC, learned_topics())


def _each_seed(lists: list[SeedList]) -> Iterator[Seed]:
    return (seed for source in lists for seed in source.each_seed())


def _read(source: str, columns: Sequence[str] = ()) -> SeedList:
    found = read_seeds(source, columns)
    for problem in found.first_problems():
        tell(problem)
    return found


def _named(given: dict[str, list[Seed]], urls: set[str]) -> set[str]:
    """Those of `urls` that the sources name. Without a scheme a seed is either; a domain is all of its seeds."""
    by_name = defaultdict(set)
    for url in urls:
        for name in (url, _schemeless(url), f"{host_of(url)}/", f"{site_of(url)}/"):
            by_name[name].add(url)
    chosen: set[str] = set()
    for source, seeds in given.items():
        named = {url for seed in seeds for url in by_name[_schemeless(seed.url) if seed.bare else seed.url]}
        if not named:
            raise InputError(f"no seed matches {shown(source)}, so nothing was removed; see `formscout seeds`")
        chosen |= named
    return chosen


def _schemeless(url: str) -> str:
    return url.partition("://")[2]


def _sites(sources: list[str]) -> list[str]:
    return sorted({site_of(seed.url) for source in sources for seed in _read(source).seeds})


def _listed(sites: list[str]) -> str:
    return ", ".join(sites) if len(sites) <= 5 else f"{len(sites)} sites"
