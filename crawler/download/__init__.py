"""The one HTTP client, on libcurl, with Scrapy's download handler around it and the address guard."""
