"""`formscout blocks`."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from formscout.cli import new_app
from formscout.inputs.pages import Source, read_pages
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.terminal import printable, tell
from formscout.output.trees import Twig, draw_tree
from recognition.blocks.block_tree import POSTED, Block, page_tree
from recognition.errors import UnreadablePage
from storage.export import Row

app = new_app()
COLUMNS = ("source", "level", "path", "xpath", "text", "topic", "items")
_ITEMS_DRAWN = 3


@app.command()
def blocks(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders, URLs, WARC files, or -.")],
    level: Annotated[int | None, typer.Option(min=1, metavar="N", help="Cut no deeper than this.")] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Cut pages into a tree of blocks, each with its topic, its content and its items."""
    unread: list[str] = []
    trees = _trees(read_pages(inputs), level, unread)
    if style is Format.TABLE:
        for name, tree in trees:
            print(printable(name), *draw_tree(_twigs(tree), cut=sys.stdout.isatty()), sep="\n")
    else:
        print_rows((_row(name, block) for name, tree in trees for block in tree.walk()), COLUMNS, style)
    if unread:
        raise typer.Exit(2)


def _trees(sources: Iterator[Source], level: int | None, unread: list[str]) -> Iterator[tuple[str, Block]]:
    for source in sources:
        try:
            yield source.name, page_tree(source.page(), source.url, level)
        except UnreadablePage as error:
            tell(f"formscout: {source.name}: {error}")
            unread.append(source.name)


def _row(source: str, block: Block) -> Row:
    items = [item._asdict() for item in block.items]
    return {"source": source, "items": items} | {name: getattr(block, name) for name in COLUMNS[1:-1]}


def _twigs(block: Block) -> list[Twig]:
    """Return the first few items that are no navigation, then the blocks within."""
    items = [item for item in block.items if item.kind in POSTED and item.title != block.topic]
    twigs = [Twig(f"· {item.title}  {(item.date or '').lstrip('-')}".rstrip()) for item in items[:_ITEMS_DRAWN]]
    if len(items) > _ITEMS_DRAWN:
        twigs.append(Twig(f"· and {len(items) - _ITEMS_DRAWN} more"))
    for child in block.children:
        within = _twigs(child)
        excerpt = "" if within else child.text.removeprefix(child.topic).strip()
        twigs.append(
            Twig(f"{child.topic}: {excerpt[:80]}{'…' * (len(excerpt) > 80)}" if excerpt else child.topic, within)
        )
    return twigs
