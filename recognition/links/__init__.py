"""The links of a page: their addresses, their words, and what those promise."""
