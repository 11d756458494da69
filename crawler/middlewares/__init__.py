"""Downloader middlewares that take the place of Scrapy's own for robots.txt and cookies."""
