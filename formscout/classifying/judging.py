"""Judges one page after another, and keeps count."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from formscout.classifying.verdict_rows import error_row, verdict_row
from formscout.inputs.pages import STANDARD_INPUT
from formscout.inputs.source import Source
from formscout.output.terminal import tell
from recognition.errors import UnreadablePage
from recognition.hosts import normalise
from recognition.page import Page
from recognition.verdict import Verdict
from storage.export import Row

Save = Callable[[str, Page, Verdict], int]
# The notes that browsers, and the SingleFile extension, put at the top of a page that they save.
_SAVED_FROM = re.compile(r"(?:<!-- saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)")
_STATED = '//head/link[@rel="canonical"]/@href | //head/meta[@property="og:url"]/@content'


@dataclass
class Classifier:
    """Gives each page its row, and saves the matches if it is to."""

    judge: Callable[[Page], Verdict]
    save: Save | None = None
    pages: int = 0
    matches: int = 0
    unreadable: int = 0
    saved: int = 0
    failed: bool = False  # a stray bad page in a folder or an archive is no failure

    def row(self, source: Source) -> Row:
        self.pages += 1
        source = source.best_part(self._score_of_match)
        try:
            page = source.page()
            url = address_of(source, page) if self.save else None
            if url and url.startswith("http"):
                page.url = url
            verdict = self.judge(page)
        except UnreadablePage as error:
            self.unreadable += 1
            self.failed |= source.essential
            tell(f"formscout: {source.name}: {error}")
            return error_row(source.name, str(error))
        self.matches += verdict.match
        if verdict.match and self.save:
            if url:
                self.save(url, page, verdict)
                self.saved += 1
            else:
                tell(f"formscout: {source.name}: not saved, since it has no web address and is no file")
        return verdict_row(source.name, page.title, verdict)

    def _score_of_match(self, page: Page) -> float:
        verdict = self.judge(page)
        return verdict.score if verdict.match else 0

    def status(self) -> str:
        counts = [f"{self.pages:,} {'page' if self.pages == 1 else 'pages'}", f"{self.matches:,} matching"]
        counts += [f"{self.unreadable:,} unreadable"] if self.unreadable else []
        counts += [f"{self.saved:,} saved"] if self.save else []
        return ", ".join(counts)


def address_of(source: Source, page: Page) -> str | None:
    """Where the page was fetched, else where it says that it lives, else its file. Standard input may have none."""
    claims = [source.url or "", *_SAVED_FROM.findall(page.html[:4096]), *page.root.xpath(_STATED)]
    if url := next(filter(None, map(normalise, claims)), None):
        return url
    return None if source.url or source.name == STANDARD_INPUT else Path(source.name).resolve().as_uri()
