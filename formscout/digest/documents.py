"""A digest written as text, Markdown or HTML, or as lines of the nightly notification."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from formscout.digest.ranked_list import UNREAD_STAY, Entry, digest
from formscout.digest.stories import MAX_DIGEST
from formscout.output.terminal import printable
from recognition.interests.interest_tree import path_text
from recognition.interests.terms import is_disruption
from storage.database import Database

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>&|~!$]")
_TOP_NOTICES = 5
_MOST_DISRUPTIONS = 20


def as_text(entries: Sequence[Entry]) -> str:
    lines = [_heading(entries)]
    for place, entry in enumerate(entries, 1):
        lines += ["", f"{place:>2}. {entry.title}", f"    #{entry.id} · {_details(entry)}", f"    {entry.url}"]
    return "\n".join(map(printable, lines))


def as_markdown(entries: Sequence[Entry]) -> str:
    lines = [f"# {_heading(entries)}", ""]
    for place, entry in enumerate(entries, 1):
        target = quote(entry.url, safe="%/:?#=&@+,;~")
        lines += [
            f"{place}. [{_markdown(entry.title)}]({target})  ",
            f"{' ' * len(str(place))}  {_markdown(_details(entry))}",
        ]
    return "\n".join(lines)


def as_html(entries: Sequence[Entry]) -> str:
    from jinja2 import Environment

    source = Path(__file__).with_name("digest.html").read_text(encoding="utf-8")
    page = Environment(autoescape=True, trim_blocks=True, finalize=printable).from_string(source)
    return page.render(heading=_heading(entries), entries=entries, details=_details)


def _heading(entries: Sequence[Entry]) -> str:
    return "New on your sites" if entries else "Nothing unread"


def _details(entry: Entry) -> str:
    parts = [entry.site, path_text(entry.path), str(entry.posted or "")]
    if entry.also_on:
        parts.append(f"also on {', '.join(entry.also_on)}")
    if entry.interest:
        parts.append(f"for your interest in {path_text(entry.interest)}")
    if entry.opened:
        parts.append("opened")
    elif not entry.is_new:
        parts.append(f"unread since {entry.first_seen.astimezone():%Y-%m-%d}")
    return " · ".join(filter(None, parts))


def _markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", printable(text))


def top_notices(database: Database, topic: str, since: datetime) -> list[str]:
    """Return lines on the default reader's best notices that were found since then; none if there is no news.

    Every stop of service comes first, since that cannot wait until the reader next opens the digest.
    """
    entries = digest(database, limit=MAX_DIGEST, since=since, topic=topic)
    wanted = [entry for entry in entries if not entry.opened and entry.score >= 0]
    disruptions = [entry for entry in wanted if is_disruption(entry.title) and _is_recent(entry)]
    others = [entry for entry in wanted if entry not in disruptions]
    told = disruptions[:_MOST_DISRUPTIONS] + others[: max(_TOP_NOTICES - len(disruptions), 0)]
    lines = [f"{entry.site}: {entry.title} {entry.url}" for entry in told]
    if len(wanted) > len(told):
        lines.append(f"`formscout digest` has {len(wanted) - len(told):,} more.")
    return ["New notices:", *lines] if lines else []


def _is_recent(entry: Entry) -> bool:
    return entry.posted is None or entry.first_seen.date() - entry.posted <= UNREAD_STAY
