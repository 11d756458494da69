"""A run from start to end, around the processes that crawl for it."""
