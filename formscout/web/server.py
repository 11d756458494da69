"""Start the web server."""

import os
import socket
from collections.abc import Sequence

import uvicorn

from formscout.output.terminal import tell
from formscout.web import DEFAULT_HOST, DEFAULT_PORT
from formscout.web.access import Access, is_loopback
from formscout.web.app import create_app
from recognition.errors import InputError
from storage.database import Database


def serve(
    database_url: str,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    token: str | None = None,
    names: Sequence[str] = (),
) -> None:
    """Serve until interrupted. Port 0 is any free one; `names` are further host names to answer to."""
    family, address = _resolve(host, port)
    access = Access.for_server(host, address, token or os.environ.get("FORMSCOUT_TOKEN") or None, names)
    with _listen(family, address, port) as listener:
        app = create_app(Database(database_url), access)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
        tell(f"Serving on {url}{'' if is_loopback(address) else ' and to the network'} (Ctrl-C stops)")
        config = uvicorn.Config(app, log_level="warning", ws="none", server_header=False, timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, str]:
    try:
        family, *_, address = min(socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM))
    except (socket.gaierror, UnicodeError):
        raise InputError(f"'{host}' is not an address to listen on") from None
    return family, str(address[0])


def _listen(family: socket.AddressFamily, address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(f"cannot listen on {address}, port {port}: {cause}; `--port` chooses another") from None
    # Connections inherit it. Without it a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
