"""One process's working part of the SQL frontier: the sites that it has leased, and what it has yet to commit."""
