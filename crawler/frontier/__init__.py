"""Which URL is next. The frontier is a table; a crawl process works on the sites that it has leased from it."""
