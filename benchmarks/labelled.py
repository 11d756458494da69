"""The labelled pages that topics are fitted and measured on: the shared real ones, and the written ones."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from recognition.page import parse_page

WRITTEN = Path(__file__).parents[1] / "tests/pages"
REAL = ("pages", "projects")
Row = dict[str, Any]  # a line of a manifest, with its `set`, `path` and parsed `page`


def read_set(name: str, shared: Path) -> list[Row]:
    folder = WRITTEN / name
    if name in REAL:
        unpack = [sys.executable, str(shared / "testweb/corpus.py"), name]
        folder = Path(subprocess.check_output(unpack, text=True).strip())
    rows = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    paths = ((row, folder / row["file"]) for row in rows)
    return [row | {"set": name, "path": path, "page": parse_page(path.read_bytes())} for row, path in paths]
