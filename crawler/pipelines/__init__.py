"""The way of a page after the spider: its parse, forms, links, notices, rendering, storage."""
