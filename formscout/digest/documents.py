"""A digest written as text, Markdown or HTML."""

import re
from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from formscout.digest.options import path_text
from formscout.digest.reading import Entry
from formscout.output.terminal import printable

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>&|~!$]")
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Formscout digest</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 44rem; margin: 2rem auto; padding: 0 1rem }}
h1 {{ font-size: 1.4rem }}
li {{ margin-bottom: 1rem; overflow-wrap: anywhere }}
small {{ display: block; opacity: .75 }}
</style>
</head>
<body>
<h1>{heading}</h1>
<ol>
{entries}
</ol>
</body>
</html>"""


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
    rows = (
        f'<li><a href="{escape(entry.url)}">{escape(entry.title)}</a><small>{escape(_details(entry))}</small></li>'
        for entry in entries
    )
    return _PAGE.format(heading=_heading(entries), entries="\n".join(map(printable, rows)))


def _heading(entries: Sequence[Entry]) -> str:
    if not entries:
        return "Nothing unread"
    return "New on your sites"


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
