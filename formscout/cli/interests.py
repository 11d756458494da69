"""`formscout interests`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from crawler.home import database_url
from crawler.runs.summary import count
from formscout.cli import new_app
from formscout.digest.history_files import export_history, import_history, spelled
from formscout.digest.ranked_list import typed_site
from formscout.digest.stories import Reader
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.terminal import printable, tell
from formscout.output.trees import Twig, draw_tree
from recognition.errors import InputError
from recognition.interests.interest_tree import MAX_PATH_TOPICS, TopicNode, TopicPath, as_path, path_text
from recognition.text.words import fold
from storage.database import Database
from storage.reader.history import DEFAULT_PROFILE, History, ItemVisit, profile_names
from storage.reader.posts import Row, get_item, items_at
from storage.schema import now

app = new_app()
NO_INTERESTS = "The profile '{}' has no interests yet: `formscout interests add` records one."
COLUMNS = ("path", "topic", "frequency", "last_visit", "titles")
ProfileOption = Annotated[str, typer.Option(metavar="NAME", help="Whose interests.")]
# --profile may come before the subcommand or after it.
OwnProfile = Annotated[str | None, typer.Option("--profile", metavar="NAME", help="Whose interests.")]
Sites = Annotated[list[str], typer.Argument(metavar="SITE...", help="A domain, or any address on the site.")]


@app.callback(invoke_without_command=True)
def interests(
    context: typer.Context, profile: ProfileOption = DEFAULT_PROFILE, style: FormatOption = Format.TABLE
) -> None:
    """Show a reader's tree of interests, with how many opened items lie under each topic."""
    context.obj = profile
    if context.invoked_subcommand is None:
        show(context, style=style)


@app.command()
def show(context: typer.Context, profile: OwnProfile = None, style: FormatOption = Format.TABLE) -> None:
    """Show the tree, as `formscout interests` alone does."""
    history = _history(context, profile)
    reader = Reader.of(history)
    tree = reader.interests.tree
    if style is not Format.TABLE:
        print_rows(({name: getattr(node, name) for name in COLUMNS} for node in tree.walk()), COLUMNS, style)
    elif tree.frequency:
        print(
            printable(f"{history.profile} ({tree.frequency})"),
            *draw_tree(_twigs(tree), cut=sys.stdout.isatty()),
            sep="\n",
        )
    else:
        others = f" Other profiles: {', '.join(names)}." if (names := profile_names(history.database)) else ""
        tell(NO_INTERESTS.format(history.profile) + others)
    if style is Format.TABLE:
        _print_unwanted(reader)


@app.command()
def add(
    context: typer.Context,
    opened: Annotated[
        list[str], typer.Argument(metavar="ITEM...", help="An item's number or URL, or a path such as Notices/Fares.")
    ],
    title: Annotated[str, typer.Option(metavar="TEXT", help="With a path: the title of what was opened.")] = "",
    profile: OwnProfile = None,
) -> None:
    """Record that the reader opened these items."""
    history = _history(context, profile)
    visits = [_visit(history.database, typed.strip(), title) for typed in opened]
    history.add(visits)
    for visit in visits:
        tell(f"Added a visit to {path_text(visit.path)}.")


@app.command()
def less(
    context: typer.Context,
    unwanted: Annotated[list[str], typer.Argument(metavar="ITEM...", help="An item's number or URL.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take it back.")] = False,
    profile: OwnProfile = None,
) -> None:
    """Hide these items, and move others like them down."""
    history = _history(context, profile)
    for item in [_item(history.database, typed.strip()) for typed in unwanted]:
        if undo:
            history.forget_dislike(item["url"], item["title"])
        else:
            history.mark(item, disliked=True)
        tell(f"{'No longer less' if undo else 'Less'} like: {item['title']}")


@app.command()
def mute(context: typer.Context, sites: Sites, profile: OwnProfile = None) -> None:
    """Leave these sites out of the reader's digest."""
    names = [typed_site(site) for site in sites]
    _history(context, profile).mute(names)
    tell(f"Muted {', '.join(names)}.")


@app.command()
def unmute(context: typer.Context, sites: Sites, profile: OwnProfile = None) -> None:
    """Let muted sites back into the reader's digest."""
    history, names = _history(context, profile), [typed_site(site) for site in sites]
    for name in names:
        if name not in history.muted():
            raise InputError(f"{name} is not muted: `formscout interests` lists the sites that are")
    history.unmute(names)
    tell(f"Unmuted {', '.join(names)}.")


@app.command()
def forget(
    context: typer.Context,
    branch: Annotated[str, typer.Argument(metavar="PATH", help="Topics from the root down, such as Notices/Fares.")],
    profile: OwnProfile = None,
) -> None:
    """Forget a branch, and the visits under it."""
    history, wanted = _history(context, profile), _typed_path(fold(branch))
    # Compared as typed, since a topic may have a slash of its own.
    nodes = {node: _typed_path(fold(path_text(node.path))) for node in Reader.of(history).interests.tree.walk()}
    found = [node for node, path in nodes.items() if path == wanted]
    ending_so = [node for node, path in nodes.items() if path[-len(wanted) :] == wanted]
    if not found and not ending_so:
        raise InputError(f"there is no branch '{branch}': `formscout interests` shows them")
    if not found and len(ending_so) > 1:
        raise InputError(f"'{branch}' could be " + " or ".join(f"'{path_text(node.path)}'" for node in ending_so[:5]))
    for node in found or ending_so:
        tell(f"Forgot {path_text(node.path)}: {count(history.forget(node.path), 'visit')}.")


@app.command("import")
def import_(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A list of URLs, Chrome's History, Firefox's places.sqlite, or an export.")
    ],
    profile: OwnProfile = None,
) -> None:
    """Match visited URLs against the stored items. The file is only read, and no other URL is kept."""
    done = import_history(_history(context, profile), file)
    tell(f"Read {done.read:,}, matched {done.matched:,}, added {count(done.added, 'new visit')}.")


@app.command()
def export(context: typer.Context, profile: OwnProfile = None) -> None:
    """Print the tree, its visits, the dislikes and the muted sites as JSON, which `import` reads back."""
    sys.stdout.buffer.write(f"{export_history(_history(context, profile))}\n".encode())


@app.command()
def erase(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first on a terminal.")] = False,
    profile: OwnProfile = None,
) -> None:
    """Erase the reader's visits, dislikes and muted sites."""
    history = _history(context, profile)
    if sys.stdin.isatty() and not yes:
        typer.confirm(f"Erase every visit of '{history.profile}'?", abort=True, err=True)
    tell(f"Erased {count(history.erase(), 'visit')} of '{history.profile}'.")


def _history(context: typer.Context, own_profile: str | None) -> History:
    return History(Database(database_url()), context.obj if own_profile is None else own_profile)


def _typed_path(text: str) -> TopicPath:
    return as_path(re.split("[/>›／＞]", text))


def _print_unwanted(reader: Reader) -> None:
    for visit in reader.visits:
        if visit.disliked:
            print(printable(f"Less like: {visit.title}  {visit.url}"))
    if reader.muted:
        print(printable(f"Muted: {', '.join(reader.muted)}"))


def _find_item(database: Database, typed: str) -> Row | None:
    number, url = typed.removeprefix("#"), spelled(typed)
    if number.isdecimal():
        return get_item(database, int(number[:20]))
    return items_at(database, [url]).get(url)


def _item(database: Database, typed: str) -> Row:
    item = _find_item(database, typed)
    if item is None:
        raise InputError(f"no stored item is {typed}: give a number from `formscout digest`")
    return item


def _visit(database: Database, typed: str, title: str) -> ItemVisit:
    if item := _find_item(database, typed):
        return ItemVisit.to(item)
    if typed.removeprefix("#").isdecimal() or "://" in typed or typed.startswith("www."):
        raise InputError(
            f"no stored item is {typed}: give a number from `formscout digest`, or a path such as Notices/Fares"
        )
    if not 0 < len(path := _typed_path(printable(typed))) <= MAX_PATH_TOPICS:
        raise InputError(f"a path has from 1 to {MAX_PATH_TOPICS} topics, as in Notices/Fares")
    return ItemVisit(path, printable(title), None, now())


def _twigs(node: TopicNode) -> list[Twig]:
    return [Twig(f"{child.topic} ({child.frequency})", _twigs(child)) for child in node.children]
