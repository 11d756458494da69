"""The labelled pages that topics are fitted and measured on: the shared real ones, and the written ones."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recognition.page import parse_page

WRITTEN = Path(__file__).parents[1] / "tests/pages"
REAL = ("pages", "projects")
Row = dict[str, Any]  # a line of a manifest, with its `set`, `path` and parsed `page`


def unpacked(name: str, shared: Path) -> Path:
    return Path(subprocess.check_output([sys.executable, str(shared / "testweb/corpus.py"), name], text=True).strip())


def read_set(name: str, shared: Path) -> list[Row]:
    if (WRITTEN / name / "pages.tsv").exists():
        return list(_short_pages(name))
    folder = unpacked(name, shared) if name in REAL else WRITTEN / name
    rows = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    paths = ((row, folder / row["file"]) for row in rows)
    return [row | {"set": name, "path": path, "page": parse_page(path.read_bytes())} for row, path in paths]


def _short_pages(name: str) -> Iterator[Row]:
    """These pages are so short that they stand in one file, each on a line."""
    for number, line in enumerate((WRITTEN / name / "pages.tsv").read_text(encoding="utf-8").splitlines(), 1):
        label, _, title, body = line.split("\t")
        page = parse_page(f"<title>{title}</title><h1>{title}</h1>{body}")
        yield {"set": name, "file": number, "site": title, "label": label, "page": page}
