"""Seeds from a list or a spreadsheet's CSV, or from one typed address."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from crawler.seeds.seed import Seed, parse_seed, shown
from crawler.urls import MAX_URL_LENGTH
from recognition.errors import InputError
from recognition.tables import Rows, read_table

MAX_FILE_BYTES = 50 * 2**20
# The second kind of heading counts only where there is none of the first: results are exported with `url` and `site`.
_HEADINGS = [
    re.compile(r"(?<![a-z])(urls?|uris?|links?|web|web ?sites?|home ?pages?|seeds?)(?![a-z])|网址|網址|链接|官网|种子"),
    re.compile(r"(?<![a-z])(sites?|domains?|hosts?|address(es)?)(?![a-z])|域名|网站|網站|地址"),
]
_COMMENT = re.compile(r"(^|\s)(#|//\s).*", re.DOTALL)
_BETWEEN_WORDS = re.compile(r"[\s，；、<>]+|[,;|](?=https?://|www\.)|(?<!http)(?<!https)：(?=\D|\d+\.[a-z])")
_AROUND_WORDS = "\"'“”‘’,;|。\u200b\ufeff"


@dataclass(frozen=True)
class SeedList:
    seeds: list[Seed]
    problems: list[str]  # one message for each line that could not be used


def read_seeds(source: str) -> SeedList:
    """`source` is a seed file's path, or a URL or bare domain that is itself the seed."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path's own raises for an unknown user
    is_folder = os.path.isdir(path)  # noqa: PTH112 - and for a URL too long to be a file's name
    if os.path.exists(path) and not is_folder:  # noqa: PTH110
        return _read_file(path)
    if seed := parse_seed(source.strip()):
        return SeedList([seed], [])
    if is_folder and source:
        raise InputError(f"{source} is a folder, not a seed file")
    if "://" in source:
        raise InputError(f"the seed {shown(source)} {_fault(source)}")
    raise InputError(f"there is no seed file {shown(source)!r}, and it is not a web address either")


def _read_file(path: Path) -> SeedList:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB")
        found = _read_rows(read_table(data), str(path))
    except (OSError, InputError) as error:
        raise InputError(f"cannot read the seed file {path}: {getattr(error, 'strerror', error)}") from None
    if not found.seeds:
        first = f" ({found.problems[0].removeprefix(f'{path}, ')})" if found.problems else ""
        raise InputError(f"the seed file {path} holds no web address{first}")
    return found


def _read_rows(rows: Rows, name: str) -> SeedList:
    rows, columns = _body(rows)
    seeds: dict[str, Seed] = {}
    problems = []
    for number, cells in rows:
        if _is_comment(cells):
            continue
        # A short row has lost its place in the columns, so any of its cells may be the address.
        wanted = [cells[column] for column in columns] if columns and len(cells) > max(columns) else cells
        found = _seeds_in(wanted)
        for seed in found:
            if seed.url not in seeds or not seed.bare:
                seeds[seed.url] = seed
        if not found:
            text = " ".join(filter(None, wanted))
            fault = f"{shown(text)!r} {_fault(text)}" if text else "the address is missing"
            problems.append(f"{name}, line {number}: {fault}")
    return SeedList(list(seeds.values()), problems)


def _body(rows: Rows) -> tuple[Rows, list[int]]:
    """The rows below any title and header, and the columns that hold addresses (none, if any may)."""
    filled = ((at, cells) for at, (_, cells) in enumerate(rows[:1000]) if not (_is_comment(cells) or _is_prose(cells)))
    addressed = [(at, [column for column, cell in enumerate(cells) if _seeds_in([cell])]) for at, cells in filled]
    addressed = [(at, columns) for at, columns in addressed if columns]
    if not addressed:
        return rows, []
    first = addressed[0][0]
    counts = Counter(column for _, columns in addressed for column in columns)
    for heading in _HEADINGS:
        for at, (_, cells) in enumerate(rows[:first]):
            named = [column for column in counts if column < len(cells) and _is_heading(cells, column, heading)]
            if named:
                return rows[at + 1 :], sorted(named)
    if first and sum(map(bool, rows[first - 1][1])) > 1 and len(rows[first - 1][1]) == len(rows[first][1]):
        return rows[first:], [counts.most_common(1)[0][0]]
    return rows, []


def _is_heading(cells: list[str], column: int, heading: re.Pattern[str]) -> bool:
    text = cells[column].lower()
    if sum(map(bool, cells)) == 1:  # alone on its line, it might as well be a mistake that mentions a URL
        return not heading.sub("", text).strip(" :：_") and bool(text)
    return bool(heading.search(text)) and "://" not in text


def _is_prose(cells: list[str]) -> bool:
    """Such as a title, which may well mention a domain."""
    return " " in cells[0] and not any(cells[1:])


def _is_comment(cells: list[str]) -> bool:
    return bool(_COMMENT.match(cells[0]))


def _seeds_in(cells: list[str]) -> list[Seed]:
    """Names, bullets and comments may stand beside an address."""
    text = " ".join(_COMMENT.sub("", cell) for cell in cells)
    return [seed for word in _BETWEEN_WORDS.split(text) if (seed := parse_seed(_unwrapped(word)))]


def _unwrapped(word: str) -> str:
    word = word.strip(_AROUND_WORDS)
    link = re.search(r"(?:^|\])[(（](.+)[)）]$", word[:MAX_URL_LENGTH])  # in brackets, or a Markdown link
    return link[1] if link else word


def _fault(text: str) -> str:
    if len(text) > MAX_URL_LENGTH:
        return f"is longer than {MAX_URL_LENGTH} characters"
    return "is not a valid http or https address" if "://" in text else "is not a web address"
