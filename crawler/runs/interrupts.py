"""Ctrl-C and SIGTERM, which both stop a run.

Python raises KeyboardInterrupt wherever the program happens to be. During a fork it is then lost, and while Scrapy
starts it leaves the worker enrolled. So at those times a signal is held, and passed on when it can be acted on.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from storage.database import Database

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_held: list[int] = []


def hold_signals() -> None:
    """Keep the signals waiting, until other handlers are set and `pass_on_held_signal` is called."""
    for number in _SIGNALS:
        signal.signal(number, lambda received, _frame: _held.append(received))


def pass_on_held_signal() -> None:
    if _held:
        number = _held[0]
        _held.clear()
        signal.raise_signal(number)


@contextmanager
def signals_held() -> Iterator[None]:
    """A process that is forked meanwhile starts with its signals held."""
    usual = {number: signal.getsignal(number) for number in _SIGNALS}
    hold_signals()
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        pass_on_held_signal()


def hurry_on_signals(database: Database) -> None:
    """Make the signals cut a wait for a lock short, besides what they do already."""

    def handle(usual: Callable[..., object], *arguments: object) -> None:
        database.hurry()
        usual(*arguments)

    for number in _SIGNALS:
        if callable(usual := signal.getsignal(number)):
            signal.signal(number, partial(handle, usual))
