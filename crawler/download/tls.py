"""Whom to trust, and with which ciphers."""

import ctypes
import os
import ssl
from contextlib import suppress
from functools import cache
from pathlib import Path

import pycurl

# What Chromium offers below TLS 1.3. DHE is left out because old servers choose it with keys too short to accept.
CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:kRSA+AES:!AESCCM:@SECLEVEL=1"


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
