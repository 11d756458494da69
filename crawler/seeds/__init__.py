"""Where crawls start: seed files, typed addresses and search services."""
