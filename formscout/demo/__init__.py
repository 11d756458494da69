"""Three nights of the real crawl, over a sample web that is served on loopback."""
