"""Whom to trust, and with which ciphers."""

import ctypes
import os
import re
import ssl
from contextlib import suppress
from functools import cache
from pathlib import Path

import pycurl

# What Chromium offers below TLS 1.3. DHE is left out because old servers choose it with keys too short to accept.
_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:kRSA+AES:!AESCCM:@SECLEVEL=1"


def set_up(curl: pycurl.Curl, authorities: str) -> None:
    """Give a handle the ciphers and the authorities, as far as its TLS library takes them."""
    # Of several libraries, libcurl names those that are not in use in brackets.
    if "Schannel" in re.sub(r"\(.*?\)", "", pycurl.version_info()[5] or ""):
        # Windows has its own ciphers and authorities, and finds intermediates. Chromium asks for no revocation lists.
        curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_REVOKE)
        if os.environ.get("SSL_CERT_FILE"):
            curl.setopt(pycurl.CAINFO, authorities)
        return
    curl.setopt(pycurl.SSL_CIPHER_LIST, _CIPHERS)
    for file, folder in ((pycurl.CAINFO, pycurl.CAPATH), (pycurl.PROXY_CAINFO, pycurl.PROXY_CAPATH)):
        curl.setopt(file, authorities)
        curl.setopt(folder, authorities_folder())


def authorities_file() -> str:
    """The bundle of trusted authorities: SSL_CERT_FILE, else the system's, else certifi's."""
    if file := ssl.get_default_verify_paths().cafile:
        return file
    import certifi

    return certifi.where()


def authorities_folder() -> str | None:
    """Only a folder that the user names: with one, libcurl reads the bundle again for each connection."""
    return os.environ.get("SSL_CERT_DIR") or None


@cache
def allow_old_handshakes() -> None:
    """Give openssl.cnf to libcurl's OpenSSL. libcurl has no option for what it sets, and reads no such file itself."""
    with suppress(AttributeError, OSError):  # built with another TLS library
        openssl = ctypes.CDLL(pycurl._pycurl.__file__)
        openssl.OPENSSL_load_builtin_modules()
        openssl.CONF_modules_load_file(os.fsencode(Path(__file__).with_name("openssl.cnf")), None, ctypes.c_ulong(0))
