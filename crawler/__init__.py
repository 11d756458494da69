"""The Scrapy project: what to fetch next, how to fetch it politely, and what to do with the reply."""
