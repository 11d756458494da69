"""All tables, wherever they are declared."""

import storage.place_tables
import storage.reader_tables
import storage.site_tables  # noqa: F401
from storage.schema import metadata

__all__ = ["metadata"]
