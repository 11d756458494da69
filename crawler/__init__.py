"""The Scrapy project: what to fetch next, how to fetch it politely, and what to do with the reply."""

import os

# Before NumPy is loaded: its idle threads would spin, and make every allocation take a lock.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
