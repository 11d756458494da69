"""The way of a page after the spider: forms, links, notices, rendering, storage."""
