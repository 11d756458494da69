"""`formscout retrieve`."""

from typing import Annotated, Literal

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.cli.interests import NO_INTERESTS, ProfileOption
from formscout.digest.stories import Reader
from formscout.inputs.pages import read_pages
from formscout.output.printing import Format, FormatOption, print_rows
from recognition.blocks.block_tree import ItemKind, page_items
from recognition.errors import InputError, UnreadablePage
from recognition.interests.interest_tree import path_text
from recognition.interests.paper import DEFAULT_THETA, DEFAULT_TOP, frequent_paths, retrieve_paths
from storage.database import Database
from storage.export import Row
from storage.reader.history import DEFAULT_PROFILE, History

app = new_app()
COLUMNS = ("score", "title", "url", "path", "interest", "date", "source")
_CLUTTER = (ItemKind.NAVIGATION, ItemKind.ADVERT)


@app.command()
def retrieve(
    page: Annotated[str, typer.Argument(metavar="INPUT", help="A file, a URL, or - for standard input.")],
    profile: ProfileOption = DEFAULT_PROFILE,
    method: Annotated[
        Literal["tree", "paper"], typer.Option(case_sensitive=False, help="The whole tree, or as published.")
    ] = "tree",
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help=f"Paper: the N most frequent paths ({DEFAULT_TOP}).")
    ] = None,
    support: Annotated[int | None, typer.Option(min=1, metavar="N", help="Paper: paths with N visits or more.")] = None,
    theta: Annotated[
        float | None, typer.Option(metavar="X", help=f"Paper: the least cosine ({DEFAULT_THETA}).")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="At most this many items.")] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """List the items of a page that a reader wants, the best first, each with the interest that chose it."""
    if method != "paper" and (top, support, theta) != (None, None, None):
        raise InputError("--top, --support and --theta go with --method paper")
    if theta is not None and not 0 <= theta <= 1:
        raise InputError(f"--theta is a cosine, from 0 to 1, not {theta}")
    sources = read_pages([page])
    interests = Reader.of(History(Database(database_url()), profile)).interests
    rows: list[Row] = []
    for source in sources:
        try:
            items = page_items(source.page(), source.url)
        except UnreadablePage as error:
            raise InputError(f"{source.name}: {error}") from None
        items = list({(item.title, item.url, item.path): item for item in items if item.kind not in _CLUTTER}.values())
        if method == "paper":
            least = DEFAULT_THETA if theta is None else theta
            wanted = retrieve_paths((item.path for item in items), frequent_paths(interests.tree, top, support), least)
            chosen = {item: wanted[item.path] for item in items if item.path in wanted}
        else:
            items = [item for item in items if interests.has_topic_for(item.path, item.title)]
            chosen = {item: interests.match(item.path, item.title) for item in items}
        rows += [item._asdict() | match._asdict() | {"source": source.name} for item, match in chosen.items()]
    rows = sorted(rows, key=lambda row: -row["score"])[:limit]
    if style is Format.TABLE:
        rows = [{**row} | {name: path_text(row[name]) for name in ("path", "interest")} for row in rows]
    if_empty = (
        "Nothing on the page matches these interests." if interests.tree.frequency else NO_INTERESTS.format(profile)
    )
    print_rows(rows, COLUMNS, style, ("score", "title", "interest", "url"), if_empty)
