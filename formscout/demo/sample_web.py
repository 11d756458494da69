"""The pages of the sample web on each of its two nights, made from the files in sample/."""

import secrets
import tomllib
from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any, NamedTuple
from zlib import crc32

from jinja2 import Environment, PackageLoader

Entry = dict[str, Any]

SITES: list[Entry] = tomllib.loads((files(__package__) / "sample" / "sites.toml").read_text("utf-8"))["site"]
SEEDS = [f"http://{site['host']}/" for site in SITES if site.get("seed")]
LOOK_ALIKES: dict[str, str] = {site["host"]: site["look_alike"] for site in SITES if "look_alike" in site}
_templates = Environment(loader=PackageLoader("formscout.demo", "sample"), autoescape=True)


class Document(NamedTuple):
    body: bytes
    content_type: str = "text/html"  # as on many old sites, only the page itself names its encoding


def documents(night: int) -> dict[str, Document]:
    """By URL."""
    sites = _on(night, SITES)
    names = {site["host"]: site["name"] for site in sites}
    return {
        f"http://{site['host']}{path}": document for site in sites for path, document in _of_site(site, night, names)
    }


def _of_site(site: Entry, night: int, names: dict[str, str]) -> Iterator[tuple[str, Document]]:
    menu = _on(night, site["page"])
    notices = [(heading, _notices(entries, night)) for heading, entries in site.get("notices", {}).items()]
    links = [
        (
            group["title"],
            [{"path": f"http://{host}/", "title": names[host]} for host in group["hosts"] if host in names],
        )
        for group in site.get("links", ())
    ]
    encoding = site.get("encoding", "utf-8")
    layout = _templates.get_template(f"layouts/{site['layout']}.html")
    # Tokens and default dates differ from night to night, as on real sites, and must not count as changes.
    common = {"site": site, "menu": menu, "night": night, "encoding": encoding, "today": _date(2 - night)}
    for page in [*menu, *(notice for _, entries in notices for notice in entries)]:
        is_home = page["path"] == "/"
        title = site["name"] if is_home else f"{page['title']} - {site['name']}"
        blocks = [*notices, *links] if is_home else []
        html = layout.render(common, page=page, title=title, blocks=blocks, token=secrets.token_hex(8))
        yield page["path"], Document(html.encode(encoding))
    yield "/robots.txt", Document(b"User-agent: *\nDisallow: /admin/\n", "text/plain")


def _notices(entries: list[Entry], night: int) -> list[Entry]:
    return [
        {
            "path": f"/news/{crc32(entry['text'].encode()) % 10_000}.html",
            "title": entry["text"],
            "text": entry["text"],
            "date": _date(entry["age"]),
        }
        for entry in entries
        if entry["age"] or night == 2
    ]


def _on(night: int, entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.get("night", night) == night]


def _date(days_ago: int) -> str:
    return f"{datetime.now().astimezone() - timedelta(days_ago):%Y-%m-%d}"
