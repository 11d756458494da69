"""Why a download failed, as one of the recorded outcomes."""

import ssl

import aiohttp
from scrapy.exceptions import IgnoreRequest

from crawler.download.guard import PrivateAddress
from storage import outcomes

# The first that fits counts.
_OUTCOMES: list[tuple[type[BaseException], str]] = [
    (PrivateAddress, outcomes.PRIVATE_ADDRESS),
    (TimeoutError, outcomes.TIMEOUT),
    (aiohttp.ClientProxyConnectionError, outcomes.PROXY),
    (aiohttp.ClientConnectorDNSError, outcomes.DNS),
    (aiohttp.ClientSSLError, outcomes.TLS),
    (ssl.SSLError, outcomes.TLS),
    (UnicodeError, outcomes.DNS),  # a name that DNS cannot spell
]


class FetchFailed(IgnoreRequest):
    def __init__(self, outcome: str) -> None:
        super().__init__(outcome)
        self.outcome = outcome


def outcome_of(error: BaseException) -> str:
    return next((outcome for kind, outcome in _OUTCOMES if isinstance(error, kind)), outcomes.CONNECTION)
