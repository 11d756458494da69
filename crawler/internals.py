"""Every use of a private name of Scrapy's or scrapy-playwright's. pyproject.toml caps their versions for this."""

from collections.abc import Awaitable
from typing import Any

from scrapy.crawler import Crawler


def wake_engine(crawler: Crawler) -> None:
    """Have the scheduler asked again now. Scrapy's public way is to wait for its five-second heartbeat."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


async def start_playwright(handler: Any) -> None:
    """For a handler that is made after its own cue, the engine's start."""
    await handler._maybe_launch_in_thread()


async def in_playwright_loop(handler: Any, call: Awaitable[Any]) -> None:
    """Await a call on one of the handler's Playwright objects. On Windows they belong to another thread's loop."""
    await handler._maybe_future_from_coro(call)
