"""Run a command as if some nights ago, since nights are calendar days: earlier.py NIGHTS COMMAND..."""

import runpy
import sys
from datetime import UTC, datetime, timedelta

from storage import schema

_LONGEST_DAY = timedelta(hours=25)  # when summer time ends

if __name__ == "__main__":
    ago = int(sys.argv.pop(1)) * _LONGEST_DAY
    schema.now = lambda: datetime.now(UTC) - ago  # the one clock of all that is stored, set before anything takes it
    runpy.run_module("formscout", run_name="__main__")
