"""Committing visits in batches: each page's outcome, links, forms and notices together."""
