"""Scrapy's settings that cannot act on this crawl. To pass over one in silence would mislead its user."""

from scrapy.settings import BaseSettings, Settings

from recognition.errors import InputError

_FRONTIER = "the frontier in the database orders, filters and keeps the requests"
_DELAYS = "each host is asked one thing at a time, with DOWNLOAD_DELAY between"
_LIBCURL = "libcurl makes the connections"
# By the start of the setting's name.
_REASONS = {
    ("JOBDIR", "SCHEDULER", "DUPEFILTER_", "DEPTH_PRIORITY", "URLLENGTH_LIMIT", "REDIRECT_PRIORITY_"): _FRONTIER,
    ("AUTOTHROTTLE_ENABLED", "CONCURRENT_REQUESTS_PER_", "DOWNLOAD_SLOTS", "DOWNLOAD_DELAY_JITTER"): _DELAYS,
    ("DNS_RESOLVER", "TWISTED_DNS_RESOLVER", "DOWNLOAD_BIND_ADDRESS", "DOWNLOAD_TLS_", "DOWNLOADER_CLIENT"): _LIBCURL,
    ("TWISTED_REACTOR",): "libcurl and the browser are driven by asyncio's reactor",
    ("ROBOTSTXT_PARSER",): "robots.txt is read by RFC 9309",
    ("METAREFRESH_",): "a refresh is followed as a link",
    ("REFERRER_POLIC",): "a Referer is sent only within a site; REFERER_ENABLED turns it off",
    ("TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"): "the crawl opens no port",
    ("COOKIES_DEBUG",): "the crawl has a cookie middleware of its own",
}


def check_settings(settings: BaseSettings) -> None:
    """Refuse, with an InputError, the first such setting that differs from the project's value."""
    usual = Settings()
    usual.setmodule("crawler.settings")
    for name in map(str, settings):
        reason = next((reason for starts, reason in _REASONS.items() if name.startswith(starts)), None)
        if reason and _differs(settings[name], usual[name]):
            raise InputError(f"the setting {name} cannot work in this crawl: {reason}")
    is_randomised = settings.getpriority("RANDOMIZE_DOWNLOAD_DELAY") and settings.getbool("RANDOMIZE_DOWNLOAD_DELAY")
    if is_randomised:
        raise InputError(f"the setting RANDOMIZE_DOWNLOAD_DELAY cannot work in this crawl: {_DELAYS}")


def _differs(value: object, usual: object) -> bool:
    """Return whether the values differ by more than their spelling, since `-s` gives every value as text."""
    spellings = {"true": "1", "false": "0", "none": "0", "": "0", "0.0": "0"}
    one, other = (spellings.get(str(each).lower(), str(each)) for each in (value, usual))
    return value != usual and one != other
