"""The `formscout` command. A subcommand's module is imported only when it runs, so that start-up is quick."""

import gc
import io
import sys
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from formscout.output.terminal import printable
from recognition.errors import InputError
from storage.errors import BadDatabaseUrl, StorageError

# Each has a module of its name in this package, with a Typer called `app`.
COMMANDS = {
    "demo": "Crawl a bundled sample web into a database of its own.",
    "crawl": "Find the pages that carry a topic's form.",
    "nightly": "Re-check every result, then explore.",
    "schedule": "Run the nightly crawl every night.",
    "seeds": "List, add, remove and block the sites to start from.",
    "sites": "Say how each site of your list sells, and what shows it.",
    "correct": "Overrule how one site of your list sells.",
    "results": "List, search and export the forms that were found.",
    "show": "Show one result whole, or what became of a page.",
    "request": "Write the request that a form sends, as a curl command.",
    "places": "List the places that each form offers.",
    "changes": "List what is new, changed, gone or back.",
    "runs": "List the crawls, with their failures by cause.",
    "serve": "Open the web pages and the JSON API.",
    "digest": "Rank last night's new items for a reader.",
    "interests": "Show and edit a reader's interests.",
    "retrieve": "Pick the items of a page that a reader wants.",
    "blocks": "Cut pages into a tree of blocks.",
    "classify": "Judge files, folders, URLs or WARC files.",
    "compare": "Measure how alike two pages' forms are in structure.",
    "evaluate": "Measure the methods on labelled pages.",
    "topic": "List, show, learn, export, import and remove topics.",
    "worker": "Take crawl tasks from a cluster's broker.",
    "db": "Copy the database.",
}

ColumnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="HEADING", help="A sheet's column of addresses; remembered. Repeatable."),
]


class LazyCommands(TyperGroup):
    """Lists the subcommands without importing any."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """A stand-in that is enough for the list in --help."""
        return TyperCommand(cmd_name, help=COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        return name, load_command(str(name)), rest


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def load_command(name: str) -> Any:
    return typer.main.get_command(import_module(f"{__name__}.{name}").app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("formscout"))
        raise typer.Exit


app = new_app()


@app.callback(cls=LazyCommands, invoke_without_command=True)
def formscout(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the pages that carry a given kind of query form, and keep watch on them. Start with `formscout demo`."""
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> NoReturn:
    gc.set_threshold(200_000, 10, 10)  # imports and pages make many objects and few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack a page's characters
    try:
        sys.exit(app(prog_name="formscout", standalone_mode=False))
    except typer.TyperException as error:
        _fail(error.format_message(), 2)
    except (InputError, BadDatabaseUrl) as error:
        _fail(str(error), 2)
    except (StorageError, OSError) as error:
        _fail(str(error), 1)
    except typer.Abort:
        sys.exit(130)


def _fail(message: str, status: int) -> NoReturn:
    print(f"formscout: {printable(message)}", file=sys.stderr)
    sys.exit(status)
