"""Finding a page's links and judging which are worth following."""
