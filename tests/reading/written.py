"""Written station and portal pages, with their true notices."""

import json
from pathlib import Path

from recognition.blocks.block_tree import page_notices
from recognition.page import parse_page
from storage.reader.posts import plain_title

FOLDER = Path(__file__).parents[1] / "pages" / "notices"


def written_pages(name):
    """Return each page of a folder, with its file's name for an address, and the titles of its notices."""
    lines = (FOLDER / name / "manifest.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        (parse_page((FOLDER / name / row["file"]).read_bytes(), url=row["file"]), row["notices"])
        for row in map(json.loads, lines)
    ]


def is_same(found, true):
    """A title may have a label before it or be cut short, but must be mostly the notice's words."""
    shorter, longer = sorted((plain_title(found), plain_title(true)), key=len)
    return shorter in longer and len(shorter) >= 0.6 * len(longer)


def faults_on(page, notices):
    """Return the notices that are not found, and the titles that are found but are none."""
    found = dict.fromkeys(item.title for item in page_notices(page, "http://station.test/"))
    missed = [true for true in notices if not any(is_same(title, true) for title in found)]
    return missed, [title for title in found if not any(is_same(title, true) for true in notices)]
