"""Whom to trust, and with which ciphers."""

import os
import ssl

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
