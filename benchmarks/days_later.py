"""Run a command of Formscout as if some days had passed: days_later.py DAYS COMMAND..."""

import sys
from datetime import UTC, datetime, timedelta

import time_machine

from formscout.cli import main

with time_machine.travel(datetime.now(UTC) + timedelta(days=int(sys.argv.pop(1)))):
    main()
