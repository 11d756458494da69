"""`formscout digest`."""

import shlex
import sys
from dataclasses import fields
from enum import StrEnum
from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.cli.interests import ProfileOption
from formscout.digest import documents, ranked_list
from formscout.inputs.moments import parse_moment
from formscout.output.printing import Format, print_rows
from formscout.output.terminal import tell
from recognition.interests.interest_tree import path_text
from storage.database import Database
from storage.export import Row
from storage.reader.history import DEFAULT_PROFILE

app = new_app()
COLUMNS = tuple(column.name for column in fields(ranked_list.Entry))


class Style(StrEnum):
    """The formats of a digest: three to read, and three of rows."""

    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


_WRITERS = {Style.TEXT: documents.as_text, Style.MARKDOWN: documents.as_markdown, Style.HTML: documents.as_html}


@app.command()
def digest(
    profile: ProfileOption = DEFAULT_PROFILE,
    limit: Annotated[int, typer.Option(metavar="N", help="How many items.")] = 10,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="All items from a date, or a span: 30d.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="Only the sites of this topic.")] = None,
    site: Annotated[str | None, typer.Option(metavar="DOMAIN", help="Only this site, even if it is muted.")] = None,
    style: Annotated[Style, typer.Option("--format", case_sensitive=False, help="How to print it.")] = Style.TEXT,
) -> None:
    """Rank the last week's unread notices by a reader's interests."""
    start = None if since is None else parse_moment(since)
    site = None if site is None else ranked_list.typed_site(site)
    entries = ranked_list.digest(Database(database_url()), profile, limit, start, topic, site)
    scope = f" for the topic {topic!r}" if topic else ""
    if site:
        scope += f" on {site}"
    nothing = f"Nothing new{scope} in that time."
    if not since:
        nothing = f"Nothing unread{scope} from the last week. `--since 30d` looks further back."
    if style not in _WRITERS:
        rows = [_row(entry, style) for entry in entries]
        print_rows(rows, COLUMNS, Format(style.value), ("id", "score", "title", "site", "interest"), nothing)
    elif style is not Style.TEXT:
        sys.stdout.buffer.write(f"{_WRITERS[style](entries)}\n".encode(errors="replace"))  # whatever the locale
    elif not entries:
        tell(nothing)
    else:
        print(documents.as_text(entries), flush=True)
        if not any(entry.interest for entry in entries):
            whose = "" if profile == DEFAULT_PROFILE else f" --profile {shlex.quote(profile)}"
            first = entries[0].id
            tell(f"These are the newest. `formscout interests add {first}{whose}` asks for more like #{first}.")


def _row(entry: ranked_list.Entry, style: Style) -> Row:
    interest = path_text(entry.interest) if style is Style.TABLE else entry.interest
    return vars(entry) | {"posted": entry.posted and entry.posted.isoformat(), "interest": interest}
