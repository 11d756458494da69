"""One page that a user pointed at."""

from dataclasses import dataclass, field

from recognition.errors import UnreadablePage
from recognition.page import MAX_PAGE_BYTES, Page, parse_page

# One byte more than a page may have is enough for the parser to refuse it.
READ_LIMIT = MAX_PAGE_BYTES + 1


@dataclass(frozen=True)
class Source:
    name: str  # the path as typed, or the URL
    content: bytes | UnreadablePage = field(repr=False)
    url: str | None = None  # after any redirects
    content_type: str | None = None
    # Named by the user, or a whole file that cannot be read: not just one page among those of a folder or archive.
    essential: bool = False

    def page(self) -> Page:
        if isinstance(self.content, UnreadablePage):
            raise self.content
        return parse_page(self.content, self.content_type)
