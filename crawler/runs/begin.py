"""Starting a run: its seeds are gathered, and what is due is made to wait in the frontier."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from importlib.metadata import version
from time import monotonic

from crawler.download.proxies import Proxies
from crawler.home import learned_topics
from crawler.monitor.scopes import Scope
from crawler.monitor.settle import fare_leads
from crawler.monitor.watchlist import Watchlist, pages_of, pages_without_form
from crawler.options import CrawlOptions, Render
from crawler.render.browser import find_browser
from crawler.seeds.remembering import remember
from crawler.seeds.search_services import SETUP, SearchError, provider_from_environment, search_seeds
from crawler.seeds.seed import Seed, parse_seed
from crawler.seeds.seed_lists import SeedList, read_seeds
from recognition.errors import InputError
from recognition.hosts import host_of, site_of, site_of_host
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from storage import seeds
from storage.crawl import frontier, leases, links, offers, rechecks, results, runs
from storage.crawl.links import PROMISING, URGENT, Duty, Kind, Link
from storage.database import Connection, Database
from storage.schema import now
from storage.seeds import Origin

_SEED_PRIORITY = 0.6  # below the links that all but name the form
_NIGHT_SLACK = timedelta(hours=6)  # a page that is due a little after tonight's start must not wait a whole day


@dataclass
class Start:
    """What a run sets out from."""

    options: CrawlOptions
    topic: Topic
    given_sites: set[str] = field(default_factory=set)
    sources: list[SeedList] = field(default_factory=list)  # emptied once stored, since a sheet may be large
    searches: Sequence[str] = ()
    searched: list[Seed] = field(default_factory=list)
    searched_at: datetime | None = None  # when the searches began, and with them the run
    search_error: str | None = None
    browser: str | None = None


def prepare(
    options: CrawlOptions, sources: Sequence[str], searches: Sequence[str], tell: Callable[[str], None]
) -> Start:
    """Check and read all that the user gave, before anything is stored."""
    Proxies()
    start = Start(options, load_topic(options.topic, learned_topics()), searches=searches)
    start.browser = find_browser() if options.render is Render.AUTO else None
    for source in sources:
        read = read_seeds(source)
        start.given_sites.update(site_of(seed.url) for seed in read.each_seed())
        start.sources.append(read)
        for problem in read.first_problems():
            tell(problem)
    _search(start, tell)
    return start


def _search(start: Start, tell: Callable[[str], None]) -> None:
    provider = provider_from_environment() if start.searches or start.options.nightly else None
    if provider is None:
        if start.searches:
            raise InputError(f"a search needs a provider: {SETUP}")
        return
    start.searched_at = now()
    deadline = monotonic() + start.options.max_time * 2 / 3  # the rest is for the crawl
    for query in dict.fromkeys([*start.searches, *(start.topic.queries if start.options.nightly else ())]):
        if monotonic() >= deadline:
            tell(f"The searches from {query} on are left out, since two thirds of --max-time have passed.")
            break
        try:
            start.searched += search_seeds(provider, query, deadline - monotonic())
        except SearchError as error:
            if start.searched and monotonic() >= deadline:  # a spent budget is no failure
                continue
            start.search_error = f"the search for {query} failed: {error}"
            tell(start.search_error)


def begin_run(database: Database, start: Start, tell: Callable[[str], None]) -> int:
    options, topic = start.options, start.topic
    judged_with = f"{topic.version} {options.method} {options.threshold} {version('formscout')}"
    with database.write() as connection:
        _store_seeds(connection, start, tell)
        last_run = runs.last_run(connection, topic.name)
        if last_run and last_run.judged_with != judged_with:
            frontier.requeue_judged_otherwise(connection, topic.name, judged_with)
        only = _chosen_seeds(connection, topic.name, options.only)
        if only:
            _queue_only(connection, topic.name, only)
        else:
            _queue_all(connection, start)
        links.offer_waiting_sites(connection, topic.name)
        runs.forget_old_failures(connection, topic.name)
        start.options = options = options.for_seeds(seeds.count_seeds(connection, topic.name))
        kind = "nightly" if options.nightly and not only else "crawl"
        run_id = runs.create_run(connection, topic.name, kind, asdict(options), judged_with, start.searched_at)
        if only:
            leases.close_other_sites(connection, topic.name, run_id, set(map(site_of, only)))
        return run_id


def _queue_all(connection: Connection, start: Start) -> None:
    topic, is_nightly = start.topic.name, start.options.nightly
    frontier.requeue_due(connection, topic, now() + _NIGHT_SLACK * is_nightly)
    if start.browser:
        frontier.requeue_needing_browser(connection, topic)
    _queue_seeds(connection, topic, is_nightly)
    if is_nightly:
        _queue_watched_pages(connection, topic)


def _chosen_seeds(connection: Connection, topic: str, typed: Sequence[str]) -> list[str]:
    known = {Scope.of(url): url for url in seeds.list_seed_urls(connection, topic)} if typed else {}
    chosen = []
    for text in typed:
        address = parse_seed(text)
        if address is None or (seed := known.get(Scope.of(address.url))) is None:
            raise InputError(f"{text} is no seed of the topic {topic}")
        chosen.append(seed)
    return chosen


def _queue_only(connection: Connection, topic: str, only: list[str]) -> None:
    """Queue these seeds, the pages that their offers rest on, and the likeliest of their other pages."""
    _queue_seeds(connection, topic, is_nightly=True, only=only)
    steps = {url for offer in offers.load_offers(connection, topic) if offer.seed in only for url in pages_of(offer)}
    pages = _with_hosts(connection, topic, [Link(url, URGENT, depth=1, duty=Duty.RECHECK) for url in sorted(steps)])
    links.add_again(connection, pages)
    for host_id, _ in _with_hosts(connection, topic, [Link(url, URGENT) for url in only]):
        rechecks.search_again(connection, host_id)


def _store_seeds(connection: Connection, start: Start, tell: Callable[[str], None]) -> None:
    name = start.topic.name
    remember(connection, name, start.sources, tell)
    start.sources.clear()
    seeds.add_seeds(connection, name, Origin.SEARCH, map(asdict, start.searched))
    stored = seeds.list_seeds(connection, name)
    if any(seed["origin"] == Origin.USER for seed in stored):
        starters = [seed["url"] for seed in stored if seed["origin"] == Origin.STARTER]
        seeds.remove_seeds(connection, name, [(url, site_of(url)) for url in starters])
    if stored or start.searches or results.result_urls(connection, name):
        return
    file = start.topic.seeds_file
    if not file.is_file():
        raise InputError(f"the topic {name} has no seeds yet: give --seeds with a file or a URL")
    built_in = read_seeds(str(file)).seeds
    tell(f"No seeds were given, so the crawl starts from the {len(built_in)} starter seeds of {name}.")
    seeds.add_seeds(connection, name, Origin.STARTER, map(asdict, built_in))


def _queue_seeds(connection: Connection, topic: str, is_nightly: bool, only: Sequence[str] = ()) -> None:
    priority, duty = (URGENT, Duty.REVISIT) if is_nightly else (_SEED_PRIORITY, Duty.NONE)
    stored = [seed for seed in seeds.list_seeds(connection, topic) if not only or seed["url"] in only]
    pages = [Link(seed["url"], priority, Kind.BARE_SEED if seed["bare"] else Kind.SEED, duty=duty) for seed in stored]
    links.add_seed_pages(connection, _with_hosts(connection, topic, pages))
    fares = [
        Link(lead.url, PROMISING, depth=1, strays=1, is_offer=True) for lead in fare_leads(connection, topic).values()
    ]
    links.add_links(connection, _with_hosts(connection, topic, fares))


def _queue_watched_pages(connection: Connection, topic: str) -> None:
    frontier.revisit_home_pages(connection, topic)
    frontier.revisit_seed_frames(connection, topic)
    duties = dict.fromkeys(pages_without_form(connection, topic), Duty.REVISIT)
    duties |= dict.fromkeys(Watchlist(connection, topic).pages, Duty.RECHECK)
    pages = [Link(url, URGENT, depth=1, duty=duty) for url, duty in sorted(duties.items())]
    links.add_again(connection, _with_hosts(connection, topic, pages))


def _with_hosts(connection: Connection, topic: str, pages: list[Link]) -> list[tuple[int, Link]]:
    hosts = [host_of(page.url) for page in pages]
    ids = links.register_hosts(connection, topic, {host: site_of_host(host) for host in hosts})
    return [(ids[host], page) for host, page in zip(hosts, pages, strict=True)]
