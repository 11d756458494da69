from collections.abc import Iterable
from typing import Annotated, Any

import typer

from crawler.home import database_url
from crawler.monitor.correcting import correct as correct_row
from crawler.monitor.correcting import undo_correction
from crawler.monitor.settle import refresh_stale
from crawler.seeds.seed import seeds_in
from formscout.cli import new_app
from formscout.inputs.filters import TopicName
from formscout.output.table import some_names
from formscout.output.terminal import tell
from recognition.errors import InputError
from recognition.text.words import fold
from storage.crawl.offers import SELLS
from storage.database import Database
from storage.queries.paging import Row
from storage.sites.listing import sites_with_ids
from storage.sites.rows import names_and_seeds

app = new_app()
_MOST_NAMED = 8


@app.command()
def correct(
    seed: Annotated[str, typer.Argument(help="The row's address, its name, or its id.")],
    sells: Annotated[str | None, typer.Option(metavar="HOW", help=f"One of {', '.join(SELLS)}.")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="How you know.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Give the row the crawl's own answer again.")] = False,
    topic: TopicName = None,
) -> None:
    """Overrule how one row sells. The correction holds through nights and edits of the sheet."""
    if undo == bool(sells) or (undo and note):
        raise InputError("give --sells, with a --note if you like, or else --undo")
    database = Database(database_url())
    refresh_stale(database)
    before = _row_called(database, seed.strip(), topic)
    called = before["name"] or before["seed"] or seed
    if sells:
        correct_row(database, before["id"], sells.strip().lower(), note)
    elif not undo_correction(database, before["id"]):
        tell(f"{called} has no correction.")
        return
    with database.read() as connection:
        [after] = sites_with_ids(connection, [before["id"]])
    tell(f"{called}: {before['sells']} → {after['sells']}." + ("" if undo else " `--undo` takes it back."))


def _row_called(database: Database, typed: str, topic: str | None) -> Row:
    with database.read() as connection:
        fitting = sites_with_ids(connection, _best_fits(names_and_seeds(connection, topic), typed)[:1000])
    selling = [row for row in fitting if row["sells"]] or fitting
    if not selling:
        raise InputError(f"no row has the address or the name {typed}: `formscout sites WORDS` searches them")
    if len(selling) > 1:
        rows = [f"{row['id']} ({', '.join(filter(None, (row['name'], row['seed'], row['sheet'])))})" for row in selling]
        raise InputError(f"{typed} fits several rows; give the id of one: {some_names(rows, _MOST_NAMED)}")
    return selling[0]


def _best_fits(rows: Iterable[Any], typed: str) -> list[int]:
    """Return the rows with this name or very address; or else one spelled alike; or else on its host; or this id."""
    name, seeds = fold(typed), seeds_in(typed)
    urls, plain = {seed.url for seed in seeds if not seed.bare}, {_plain(seed.url) for seed in seeds}
    exact, alike, on_host, with_id = fits = [list[int]() for _ in range(4)]
    for row in rows:
        its = set(map(_plain, row.seeds))
        if (row.name and fold(row.name) == name) or urls.intersection(row.seeds):
            exact.append(row.id)
        elif plain & its:
            alike.append(row.id)
        elif any(url.partition("/")[0] in plain for url in its):
            on_host.append(row.id)
        elif str(row.id) == typed:
            with_id.append(row.id)
    return next(filter(None, fits), [])


def _plain(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.").removesuffix("/")
