"""Why a download failed, as one of the recorded outcomes."""

import errno
import logging
from functools import cache

import pycurl

from storage import outcomes

# Two of libcurl's codes that pycurl lacks under these names.
E_WEIRD_SERVER_REPLY = 8
_E_PROXY = 97  # a SOCKS handshake failed
_TLS_ERRORS = frozenset({pycurl.E_SSL_CONNECT_ERROR, pycurl.E_PEER_FAILED_VERIFICATION})
_OWN_ERRORS = {
    pycurl.E_SSL_CACERT_BADFILE: "its file of trusted authorities cannot be read",
    pycurl.E_SSL_CIPHER: "its TLS library knows none of our ciphers",
    pycurl.E_OUT_OF_MEMORY: "it is out of memory",
}
SHORTAGES = frozenset({errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.ENOSPC})


class FetchFailed(Exception):
    """A request that got no usable reply."""

    def __init__(self, outcome: str) -> None:
        super().__init__(outcome)
        self.outcome = outcome


class Refused(FetchFailed):
    """A request that was not sent, for politeness' sake."""


@cache
def own_fault(why: str) -> str:
    """Return the outcome for a fault of this machine's, and say once what it is."""
    logging.getLogger(__name__).warning("Some requests failed on this machine, through no fault of a site: %s", why)
    return outcomes.INTERNAL_ERROR


def outcome_of(code: int, curl: pycurl.Curl, proxied: bool) -> str:
    """The outcome for one of libcurl's error codes."""
    if code in _OWN_ERRORS:
        return own_fault(_OWN_ERRORS[code])
    if code == pycurl.E_OPERATION_TIMEDOUT:
        return outcomes.TIMEOUT
    if code in _TLS_ERRORS:
        return outcomes.TLS
    if code in (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_URL_MALFORMAT):
        return outcomes.DNS
    proxy_is_down = code in (pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_COULDNT_CONNECT, _E_PROXY)
    tunnel_status = curl.getinfo(pycurl.HTTP_CONNECTCODE)
    if tunnel_status >= 500:  # the proxy is willing, but cannot reach the site
        return outcomes.CONNECTION
    if proxied and (proxy_is_down or tunnel_status >= 300):
        return outcomes.PROXY
    return outcomes.CONNECTION
