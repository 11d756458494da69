"""Reading a page for its results and offers, in a crawl or outside one."""
