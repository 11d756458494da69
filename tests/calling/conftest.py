from tests.crawling.conftest import crawl, crawl_words, web  # noqa: F401
