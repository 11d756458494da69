"""Find the pages that carry a given kind of query form."""
