"""What a user can choose about a run. It is stored with the run, which is how workers learn of it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any, Self

from recognition.errors import InputError
from recognition.verdict import Method

_LEAST_PAGES, _LEAST_RENDERS = 10_000, 200
_WITH_OTHER_SITES, _RENDERS_FOR_EACH_SEED = 1.25, 4
_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600}


class Order(StrEnum):
    """In which order links are followed."""

    FOCUSED = "focused"
    BREADTH = "breadth"


class Render(StrEnum):
    """Whether a browser may be used."""

    AUTO = "auto"
    NEVER = "never"


@dataclass(frozen=True)
class CrawlOptions:
    """A run's options. A budget that is None follows the number of seeds."""

    topic: str = "ticketing"
    nightly: bool = False
    max_pages: int | None = None
    site_pages: int = 50
    max_time: float = 4 * 3600
    max_renders: int | None = None
    delay: float = 1.0
    order: Order = Order.FOCUSED
    render: Render = Render.AUTO
    workers: int = 1
    method: Method = Method.FULL
    threshold: float | None = None
    warc: str | None = None  # a file to add the pages to
    explores_freely: bool = True  # else other sites get a few pages, and more while they turn out to sell
    only: Sequence[str] = ()  # the seeds whose sites alone are read again

    def __post_init__(self) -> None:
        for name, least, most in _RANGES:
            value = getattr(self, name)
            if value is not None and not (least <= value <= most and math.isfinite(value)):
                allowed = f"{least} or more" if most == math.inf else f"between {least} and {most}"
                raise InputError(f"{name.replace('_', '-')} must be {allowed}, not {value}")

    @property
    def page_budget(self) -> int:
        return _LEAST_PAGES if self.max_pages is None else self.max_pages

    @property
    def render_budget(self) -> int:
        return _LEAST_RENDERS if self.max_renders is None else self.max_renders

    def for_seeds(self, count: int) -> Self:
        """Return the options with budgets that let one run answer for so many seeds, where none was given."""
        pages = max(_LEAST_PAGES, round(count * self.site_pages * _WITH_OTHER_SITES))
        renders = max(_LEAST_RENDERS, count * _RENDERS_FOR_EACH_SEED)
        return replace(
            self,
            explores_freely=self.max_pages is not None,
            max_pages=pages if self.max_pages is None else self.max_pages,
            max_renders=renders if self.max_renders is None else self.max_renders,
        )

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """From text, as in `scrapy crawl -a`, or from a run's record."""
        values: dict[str, Any] = {}
        for name, value in given.items():
            key = name.replace("-", "_")
            if key not in _READERS:
                raise InputError(f"there is no option {name}; there are seeds, search, {', '.join(_READERS)}")
            try:
                values[key] = None if value is None else _READERS[key](value)
            except ValueError:
                raise InputError(f"{value!r} is not a value for {name}") from None
        return cls(**values)


def seconds(span: str | float) -> float:
    """From 90, 90s, 15m or 2h."""
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?([smh]?)", str(span).strip().lower())
    if not found:
        raise InputError(f"{span!r} is not a length of time such as 90, 15m or 2h")
    return float(found[1]) * _SECONDS_IN[found[2]]


def _yes(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes")


_RANGES = [
    ("max_pages", 1, math.inf),
    ("site_pages", 1, math.inf),
    ("max_time", 0.1, math.inf),
    ("max_renders", 0, math.inf),
    ("delay", 0, 3600),
    ("workers", 1, 256),
    ("threshold", 0, 1),
]
_READERS: dict[str, Any] = {field.name: field.type for field in fields(CrawlOptions)}
_READERS |= {"nightly": _yes, "max_time": seconds, "threshold": float, "warc": str}
_READERS |= {
    "explores_freely": _yes,
    "max_pages": int,
    "max_renders": int,
    "only": lambda one: [one] if isinstance(one, str) else list(one),
}
