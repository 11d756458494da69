"""Scrapy's settings. Those at the top hold for every spider in this project, and for `scrapy shell` and `fetch`."""

from crawler.politeness.agent import request_headers, user_agent

BOT_NAME = "formscout"
SPIDER_MODULES = ["crawler.spider"]
COMMANDS_MODULE = "crawler.commands"

USER_AGENT = user_agent()
DEFAULT_REQUEST_HEADERS = request_headers()
ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 1
CONCURRENT_REQUESTS = 400  # dead hosts must not take them all. The scheduler uses fewer while the CPU is busy

DOWNLOAD_HANDLERS = dict.fromkeys(("http", "https"), "crawler.download.handler.HttpHandler")
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_TIMEOUT = 20
DOWNLOAD_MAXSIZE = 5 * 2**20
REDIRECT_MAX_TIMES = 10
RETRY_HTTP_CODES = [408, 425, 429, *range(500, 600)]
# The handler reads the proxy variables itself: Scrapy's middleware knows neither all_proxy nor ranges in no_proxy.
DOWNLOADER_MIDDLEWARES = {"scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None}

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
LOG_LEVELS = dict.fromkeys(("alembic", "scrapy.middleware", "scrapy.addons", "scrapy.crawler"), "ERROR")
LOGSTATS_INTERVAL = 10.0

# What FormSpider adds.
CRAWL_SETTINGS = {
    "SCHEDULER": "crawler.scheduler.FrontierScheduler",
    "DOWNLOADER": "crawler.downloader.PoliteDownloader",
    "DOWNLOAD_HANDLERS_BY_NAME": {"render": "crawler.render.handler.RenderHandler"},
    "DOWNLOAD_HANDLERS_BASE": {},  # no file:, data: or ftp:, whatever a page links to
    "DOWNLOAD_FAIL_ON_DATALOSS": False,  # browsers show what arrived
    "RETRY_EXCEPTIONS": [
        f"scrapy.exceptions.{name}Error"
        for name in ("CannotResolveHost", "DownloadConnectionRefused", "DownloadFailed", "DownloadTimeout")
    ],
    "RESPONSE_MAX_ACTIVE_SIZE": 0,  # the scheduler lets in no more than the CPU can take
    "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",  # `formscout runs --failures` lists them
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "LOG_FORMATTER": "crawler.extensions.feed_exports.QuietFormatter",
    "FEED_EXPORTERS": {"csv": "crawler.extensions.feed_exports.CsvExporter"},
}
CRAWL_COMPONENTS: dict[str, dict[str, int | None]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "crawler.middlewares.robots.RobotsMiddleware": 100,
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
        "crawler.middlewares.cookies.CookiesMiddleware": 700,
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
        # A redirect's target is queued in the frontier, like a link.
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    },
    # Links go to the frontier, not through the spider's output, so these would have nothing to work on.
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    },
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "crawler.extensions.feed_exports.ResultsExporter": 0,
        # These are off in any case, and to load them takes time and memory.
        "scrapy.extensions.telnet.TelnetConsole": None,
        "scrapy.extensions.remote_control.RemoteControl": None,
    },
    "ITEM_PIPELINES": {
        "crawler.pipelines.reading.ReadingPipeline": 0,
        "crawler.pipelines.warc.WarcPipeline": 50,
        "crawler.pipelines.notices.NoticesPipeline": 140,
        "crawler.pipelines.reading.RenderPipeline": 180,
        "crawler.pipelines.storage.StoragePipeline": 200,
    },
}
