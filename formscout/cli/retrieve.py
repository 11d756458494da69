from enum import StrEnum
from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.digest.feedback import load_reader
from formscout.digest.options import ProfileOption, path_text
from formscout.digest.reader import DEFAULT_PROFILE
from formscout.digest.retrieval import by_paper, by_tree
from formscout.inputs.pages import read_pages
from formscout.output.listing import Format, FormatOption, print_rows
from recognition.blocks import page_items
from recognition.errors import InputError, UnreadablePage
from recognition.interests.paper import DEFAULT_THETA, DEFAULT_TOP
from storage.database import Database
from storage.export import Row

app = new_app()
COLUMNS = ("score", "title", "url", "path", "interest", "date", "source")


class Method(StrEnum):
    TREE = "tree"
    PAPER = "paper"


@app.command()
def retrieve(
    page: Annotated[str, typer.Argument(metavar="INPUT", help="A file, a URL, or - for standard input.")],
    profile: ProfileOption = DEFAULT_PROFILE,
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="The whole tree, or as published.")
    ] = Method.TREE,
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
    if method is not Method.PAPER and (top, support, theta) != (None, None, None):
        raise InputError("--top, --support and --theta go with --method paper")
    if theta is not None and not 0 <= theta <= 1:
        raise InputError(f"--theta is a cosine, from 0 to 1, not {theta}")
    sources = read_pages([page])
    interests = load_reader(Database(database_url()), profile).interests
    rows: list[Row] = []
    for source in sources:
        try:
            items = page_items(source.page(), source.url)
        except UnreadablePage as error:
            raise InputError(f"{source.name}: {error}") from None
        chosen = (
            by_paper(items, interests.tree, top, support, theta)
            if method is Method.PAPER
            else by_tree(items, interests)
        )
        rows += [item._asdict() | match._asdict() | {"source": source.name} for item, match in chosen]
    rows = sorted(rows, key=lambda row: -row["score"])[:limit]
    if style is Format.TABLE:
        rows = [{**row} | {name: path_text(row[name]) for name in ("path", "interest")} for row in rows]
    newcomer = f"The profile '{profile}' has no interests yet: `formscout interests add` records one."
    if_empty = "Nothing on the page matches these interests." if interests.tree.frequency else newcomer
    print_rows(rows, COLUMNS, style, ("score", "title", "interest", "url"), if_empty)
