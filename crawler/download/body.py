"""Reading a reply without letting it fill the memory."""

import aiohttp


async def read_body(reply: aiohttp.ClientResponse, limit: int) -> bytes:
    """The body, unpacked a bounded piece at a time. One that is longer than `limit` is cut off soon after it."""
    chunks, size = [], 0
    while size <= limit and (chunk := await reply.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)
