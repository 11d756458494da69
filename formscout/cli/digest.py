import io
import sys
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from crawler.home import database_url
from formscout import digests, reading
from formscout.cli import new_app
from formscout.listing import Format, print_rows
from formscout.reader_options import ProfileOption
from formscout.terminal import tell
from storage.database import Database

app = new_app()
COLUMNS = ("id", "title", "url", "site", "path", "posted", "first_seen", "score", "interest", "opened")


class Style(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


_WRITERS = {Style.TEXT: digests.as_text, Style.MARKDOWN: digests.as_markdown, Style.HTML: digests.as_html}


@app.command()
def digest(
    profile: ProfileOption = reading.DEFAULT_PROFILE,
    limit: Annotated[int, typer.Option(metavar="N", help="How many items.")] = 10,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="A date, or a span such as 7d.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="Only the sites of this topic.")] = None,
    style: Annotated[Style, typer.Option("--format", case_sensitive=False, help="How to print it.")] = Style.TEXT,
) -> None:
    """Rank the items that are new on matched sites since the last night, by a reader's interests."""
    start = None
    if since is not None:
        from formscout.dates import parse_moment

        start = parse_moment(since)
    entries = reading.digest(Database(database_url()), profile, limit, start, topic, or_earlier=style in _WRITERS)
    nothing = (
        "Nothing new in that time." if since else "Nothing new since the last night. `--since 7d` looks further back."
    )
    if style not in _WRITERS:
        rows = [asdict(entry) | {"posted": entry.posted and entry.posted.isoformat()} for entry in entries]
        print_rows(rows, COLUMNS, Format(style.value), ("id", "score", "title", "site", "interest"), nothing)
    elif entries or style is not Style.TEXT:
        if style is not Style.TEXT and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # a file's, whatever the locale
        print(_WRITERS[style](entries))
        if style is Style.TEXT and not any(entry.interest for entry in entries):
            tell(
                f"These are the newest. `formscout interests add {entries[0].id}` asks for more like #{entries[0].id}."
            )
    else:
        tell(nothing)
