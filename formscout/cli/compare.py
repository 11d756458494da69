from typing import Annotated, Literal

import typer

from formscout.cli import new_app
from formscout.inputs.pages import read_pages
from recognition.errors import InputError, UnreadablePage
from recognition.judge import SIMILARITIES
from recognition.structure import Tree
from recognition.topics.matrices import main_form_tree
from recognition.verdict import Method

app = new_app()


@app.command()
def compare(
    a: Annotated[str, typer.Argument(help="A file or URL.")],
    b: Annotated[str, typer.Argument(help="Another.")],
    method: Annotated[
        Literal["adjacency", "treepath"], typer.Option(case_sensitive=False, help="How to compare the trees.")
    ] = "adjacency",
) -> None:
    """Print how alike two pages' forms are in structure, from 0 to 1. A page's largest form counts."""
    print(round(SIMILARITIES[Method(method)](_form_tree(a), _form_tree(b)), 6))


def _form_tree(place: str) -> Tree:
    sources = read_pages([place])
    source = next(sources, None)
    if source is None or next(sources, None) is not None:
        raise InputError(f"{place} must be exactly one page")
    try:
        tree = main_form_tree(source.page())
    except UnreadablePage as error:
        raise InputError(f"{place}: {error}") from error
    if tree is None:
        raise InputError(f"{place} has no form to compare")
    return tree
