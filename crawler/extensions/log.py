"""What the crawl leaves out of Scrapy's log."""

from typing import Any

from scrapy.logformatter import LogFormatter


class QuietFormatter(LogFormatter):
    def dropped(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        """A page without a form is no news."""
