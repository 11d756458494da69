"""The proxy on loopback that all of the browser's traffic passes, redirects included.

It applies the address guard, and then goes on directly or through the user's proxy.
"""

import asyncio
import re
from asyncio import StreamReader, StreamWriter
from base64 import b64encode
from contextlib import closing, suppress

from yarl import URL

from crawler.download.failures import FetchFailed
from crawler.download.guard import AddressGuard
from crawler.download.proxies import Proxies
from crawler.download.resolver import Resolver
from storage import outcomes

_CONNECTION_HEADER = re.compile(rb"^(?:proxy-)?connection:.*\n", re.IGNORECASE | re.MULTILINE)
_MAX_BYTES = 30 * 2**20  # each way, on one connection
_MAX_SECONDS = 60


class Gate:
    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._proxies = Proxies()
        self._resolver = Resolver()

    async def open(self) -> str:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        self._resolver.close()

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        failures = OSError, ValueError, EOFError, asyncio.LimitOverrunError, FetchFailed
        with closing(writer), suppress(*failures):
            async with asyncio.timeout(_MAX_SECONDS):
                await self._forward(reader, writer)

    async def _forward(self, reader: StreamReader, writer: StreamWriter) -> None:
        first, _, headers = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
        method, target, version = first.decode("ascii").split(" ")
        tunnel = method == "CONNECT"
        url = URL(f"https://{target}" if tunnel else target, encoded=True)
        host, port = url.raw_host or "", url.port or 0
        if not self._guard.allows(host, port):
            raise FetchFailed(outcomes.PRIVATE_ADDRESS)
        chosen = self._proxies.choose(url.scheme, host, port)
        proxy = URL(chosen) if chosen else None
        far_reader, far_writer = await (_connect_to_proxy(proxy) if proxy else self._connect(host, port))
        with closing(far_writer):
            if proxy or not tunnel:
                line = f"{method} {target if proxy else url.raw_path_qs} {version}\r\n".encode()
                far_writer.write(line + _login(proxy) + (headers if tunnel else _once_only(headers)))
            if not tunnel:
                writer.write(_once_only(await far_reader.readuntil(b"\r\n\r\n")))
            elif not proxy:
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            # Outside a tunnel nothing more goes out: a second request could name another host.
            outward = _pipe(reader, far_writer) if tunnel else reader.read(1)
            ways = [asyncio.ensure_future(outward), asyncio.ensure_future(_pipe(far_reader, writer))]
            try:
                await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for way in ways:
                    way.cancel()
                await asyncio.gather(*ways, return_exceptions=True)

    async def _connect(self, host: str, port: int) -> tuple[StreamReader, StreamWriter]:
        for address in await self._resolver.addresses(host):
            if self._guard.allows(host, port, address):
                with suppress(OSError):
                    return await asyncio.open_connection(address, port)
        raise FetchFailed(outcomes.CONNECTION)


async def _connect_to_proxy(proxy: URL) -> tuple[StreamReader, StreamWriter]:
    return await asyncio.open_connection(proxy.raw_host, proxy.port, ssl=proxy.scheme == "https")


def _login(proxy: URL | None) -> bytes:
    if not proxy or not proxy.user:
        return b""
    return b"Proxy-Authorization: Basic %s\r\n" % b64encode(f"{proxy.user}:{proxy.password or ''}".encode())


def _once_only(head: bytes) -> bytes:
    return _CONNECTION_HEADER.sub(b"", head).removesuffix(b"\r\n") + b"Connection: close\r\n\r\n"


async def _pipe(reader: StreamReader, writer: StreamWriter) -> None:
    size = 0
    while size < _MAX_BYTES and (chunk := await reader.read(2**16)):
        size += len(chunk)
        writer.write(chunk)
        await writer.drain()
