"""Scrapy's settings. Each default that is unsafe or impolite for a broad crawl is changed here."""

from scrapy.settings import default_settings

from crawler.politeness.agent import user_agent

BOT_NAME = "formscout"
SPIDER_MODULES = ["crawler.spider"]
COMMANDS_MODULE = "crawler.commands"

USER_AGENT = user_agent()
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.5", "Accept-Language": "*"}
ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 1.0  # the scheduler keeps it, and asks a host one thing at a time
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 1
CONCURRENT_REQUESTS = 128

DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_TIMEOUT = 20
DOWNLOAD_MAXSIZE = 5 * 2**20
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

SCHEDULER = "crawler.scheduler.FrontierScheduler"
DOWNLOADER = "crawler.download.downloader.DirectDownloader"
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(default_settings.DOWNLOAD_HANDLERS_BASE),
    "http": "crawler.download.handler.HttpHandler",
    "https": "crawler.download.handler.HttpHandler",
}
DOWNLOAD_HANDLERS_BY_NAME = {"render": "crawler.render.handler.RenderHandler"}
# Redirects, retries and robots.txt go through the scheduler, so that a host's delay holds for them too.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {
    name: order
    for name, order in default_settings.EXTENSIONS_BASE.items()
    if not name.endswith(("TelnetConsole", "RemoteControl", "AutoThrottle", "SpiderState"))
}
ITEM_PIPELINES = {
    "crawler.pipelines.recognition.RecognitionPipeline": 100,
    "crawler.pipelines.storage.StoragePipeline": 200,
}
CONCURRENT_ITEMS = 1  # a page is one item
RESPONSE_MAX_ACTIVE_SIZE = 0  # crawler.pace lets in no more than the CPU can take
WARN_ON_GENERATOR_RETURN_VALUE = False

FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "crawler.output.CsvExporter"}
LOG_FORMATTER = "crawler.output.QuietFormatter"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
LOG_LEVELS = dict.fromkeys(
    ("alembic", "scrapy.middleware", "scrapy.addons", "scrapy.crawler", "scrapy-playwright"), "ERROR"
)
LOGSTATS_INTERVAL = 10.0
