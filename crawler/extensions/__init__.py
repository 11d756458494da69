"""What Scrapy tells and writes: feeds and its log, and the check of its settings."""
