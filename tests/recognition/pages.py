"""The written pages, and small ones made for a test."""

import json
from pathlib import Path

from recognition.page import parse_page

FOLDER = Path(__file__).parents[1] / "pages"
JOURNEY = """<form action="/search"><p><label for="a">From</label><input id="a" name="from"></p>
<p><label for="b">To</label><input id="b" name="to"></p><p>Date <input name="date"></p><button>Search</button></form>"""


def written(part):
    rows = map(json.loads, (FOLDER / part / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    return [row | {"data": (FOLDER / part / row["file"]).read_bytes()} for row in rows]


def page(body, title="Bus tickets"):
    return f"<!DOCTYPE html><html><head><title>{title}</title></head><body>{body}</body></html>"


def large(body, title):
    """Among enough other markup that the page is read only as far as seems worth it."""
    stories = "<div><h3>Story</h3><p>Words <a href='/more'>more</a></p></div>" * 150
    return page(f"<div>{stories}</div><div>{body}</div><div>{stories}</div>", title)


def names(verdict):
    return {role: field["name"] or field["id"] for role, field in verdict.fields.items()}


def misnamed(row, verdict):
    """The labelled roles for which the verdict points at another element."""
    root = parse_page(row["data"]).root
    found = {role: root.xpath(field["xpath"]) for role, field in verdict.fields.items()}
    return [role for role, xpath in row["fields"].items() if found.get(role) != root.xpath(xpath)[:1]]


def short_pages(part):
    """Yield the label and the HTML of each page in a folder that has them one to a line."""
    for line in (Path(__file__).parents[1] / "pages" / part / "pages.tsv").read_text(encoding="utf-8").splitlines():
        label, _, title, body = line.split("\t")
        yield label, f"<title>{title}</title><h1>{title}</h1>{body}"
