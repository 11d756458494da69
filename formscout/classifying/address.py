"""The address under which a page's forms are stored."""

import re
from pathlib import Path

from formscout.inputs.pages import STANDARD_INPUT
from formscout.inputs.source import Source
from recognition.hosts import normalise
from recognition.page import Page

# The notes that browsers, and the SingleFile extension, put at the top of a page that they save.
_SAVED_FROM = re.compile(r"(?:<!-- saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)")
_STATED = '//head/link[@rel="canonical"]/@href | //head/meta[@property="og:url"]/@content'


def address_of(source: Source, page: Page) -> str | None:
    """Where the page was fetched, else where it says that it lives, else its file. Standard input may have none."""
    claims = [source.url or "", *_SAVED_FROM.findall(page.html[:4096]), *page.root.xpath(_STATED)]
    if url := next(filter(None, map(normalise, claims)), None):
        return url
    return None if source.url or source.name == STANDARD_INPUT else Path(source.name).resolve().as_uri()
