"""What Scrapy writes: its CSV feed and its log."""

from typing import Any, BinaryIO

from scrapy.exporters import BaseItemExporter
from scrapy.logformatter import LogFormatter

from storage.export import csv_lines


class CsvExporter(BaseItemExporter):
    """Through the writer of all other exports, so that a page's text never becomes a formula."""

    def __init__(self, file: BinaryIO, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._has_header = file.seekable() and file.tell() > 0  # -o appends

    def export_item(self, item: dict[str, Any]) -> None:
        header, line = csv_lines([item], list(self.fields_to_export or item))
        self._file.write((line if self._has_header else header + line).encode(errors="replace"))
        self._has_header = True


class QuietFormatter(LogFormatter):
    def dropped(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        """A page without a form is no news."""
