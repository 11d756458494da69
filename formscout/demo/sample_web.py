"""The pages of the sample web on each of its nights, made from the files in sample/."""

import secrets
import tomllib
from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from jinja2 import Environment, PackageLoader
from xlsxwriter import Workbook

Entry = dict[str, Any]
NIGHTS = (1, 2, 3)

_SAMPLE = tomllib.loads((files(__package__) / "sample" / "sites.toml").read_text("utf-8"))
_templates = Environment(loader=PackageLoader("formscout.demo", "sample"), autoescape=True)


class Document(NamedTuple):
    body: bytes
    content_type: str = "text/html"  # as on many old sites, only the page itself names its encoding


def write_sheet(path: Path) -> None:
    """Save the list of stations as an analyst would bring it."""
    with Workbook(path, {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(1, 2, 30)
        for line, cells in enumerate(_SAMPLE["sheet"]):
            sheet.write_row(line, 0, cells)


def documents(night: int) -> dict[str, Document]:
    """Return each page by its URL."""
    sites = _SAMPLE["site"]
    return {f"http://{site['host']}{path}": document for site in sites for path, document in _of_site(site, night)}


def _of_site(site: Entry, night: int) -> Iterator[tuple[str, Document]]:
    menu = [page for page in site["page"] if night in page.get("nights", NIGHTS)]
    notices = [(heading, _notices(entries, night)) for heading, entries in site.get("notices", {}).items()]
    encoding = site.get("encoding", "utf-8")
    layout = _templates.get_template(f"layouts/{site['layout']}.html")
    # Tokens and default dates differ from night to night, as on real sites, and must not count as changes.
    common = {"site": site, "menu": menu, "night": night, "encoding": encoding, "today": _date(NIGHTS[-1] - night)}
    own_pages = [page for page in menu if page["path"].startswith("/")]
    for page in [*own_pages, *(notice for _, entries in notices for notice in entries)]:
        is_home = page["path"] == "/"
        title = site["name"] if is_home else f"{page['title']} - {site['name']}"
        blocks = notices if is_home else []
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
        if entry["age"] or night == NIGHTS[-1]
    ]


def _date(days_ago: int) -> str:
    return f"{datetime.now().astimezone() - timedelta(days_ago):%Y-%m-%d}"
