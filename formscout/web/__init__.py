"""The web pages and the JSON API."""

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
