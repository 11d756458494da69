"""Making sense of a table of sites: where its header is, and which columns hold the addresses."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, islice, zip_longest
from operator import attrgetter

from crawler.seeds.seed import Seed
from crawler.seeds.typed import COMMENT, seeds_in
from crawler.seeds.workbooks import Line

# The second kind of heading counts only where there is none of the first: results are exported with `url` and `site`.
_HEADINGS = [
    re.compile(
        r"(?<![a-z])(urls?|uris?|links?|web|web ?(sites?|seiten?|pages?|adresse)|home ?pages?|seeds?|internet\w*|www)"
        r"(?![a-z])|网址|網址|链接|連結|官网|官網|主页|种子|ホームページ|홈페이지|사이트|サイト|сайт|เว็บ|الموقع"
    ),
    re.compile(
        r"(?<![a-z])(sites?|s[ií]tio|sito|situs|strona|domains?|hosts?|address(es)?)(?![a-z])|域名|网站|網站|地址"
    ),
]
_NAME_HEADING = re.compile(
    r"(?<![a-z])(name|nom|nombre|nome|station|operator|company)(?![a-z])|名称|名稱|站名|駅名|назван"
)
_SAMPLE_LINES = 1000
_NUMBER = re.compile(r"[-+#]?[\d.,]+")
_NO_COMMENT = re.compile(r"#(\d+|[A-Z/0]+[!?]?)$")  # a row's number, or a spreadsheet's error such as #N/A


@dataclass(slots=True)
class SheetRow:
    worksheet: str  # empty in a text file
    line: int
    cells: dict[str, str]  # by heading
    seeds: list[Seed]
    typed: str  # what stands where the address should
    links: dict[str, str]  # by heading, the addresses that only a hyperlink gives


@dataclass(frozen=True)
class Layout:
    headings: list[str]  # none if the table has no header
    address_columns: list[int]  # none if any cell may hold an address
    body: int  # the place of the first line below the header


def find_layout(lines: list[Line]) -> Layout | None:
    """None if no line holds an address."""
    first, counts = _address_counts(lines)
    if not counts:
        return None
    header = _header_place(lines[:first], counts)
    if header is None:
        return Layout([], [], 0)
    headings, body = lines[header].cells, header + 1
    if body < first and _continues_header(lines[header], lines[body]):
        pairs = zip_longest(headings, lines[body].cells, fillvalue="")
        headings, body = [lower or upper for upper, lower in pairs], body + 1
    for heading in _HEADINGS:
        if named := [column for column in sorted(counts) if _is_heading(headings, column, heading)]:
            return Layout(headings, named, body)
    return Layout(headings, [counts.most_common(1)[0][0]], body)


def same_layout(lines: list[Line], other: Layout) -> Layout | None:
    """The layout of a worksheet without any address, if it has the header of another."""
    for place, line in enumerate(lines[:_SAMPLE_LINES]):
        if _repeats(line, other.headings):
            return Layout(other.headings, other.address_columns, place + 1)
    return None


def read_rows(worksheet: str, lines: list[Line], layout: Layout) -> list[SheetRow]:
    body = [line for line in lines[layout.body :] if not _is_comment(line) and not _repeats(line, layout.headings)]
    names = _column_names(layout.headings, body)
    rows = []
    for line in body:
        columns = layout.address_columns
        if not columns or len(line.cells) <= min(columns):  # a short row has lost its place in the columns
            columns = list(range(len(line.cells)))
        columns = [column for column in columns if column < len(line.cells)]
        seeds = [seed for column in columns for seed in _seeds_at(line, column)]
        is_ruler = not any(character.isalnum() for cell in line.cells for character in cell)
        if seeds or not (line.is_banner or is_ruler):
            cells = {name: _cell(line.cells, column) for column, name in names.items()}
            typed = " ".join(filter(None, (line.cells[column] for column in columns)))
            hidden = [column for column in columns if column in line.links and not seeds_in(line.cells[column])]
            links = {names[column]: seed.url for column in hidden for seed in seeds_in(line.links[column])}
            rows.append(SheetRow(worksheet, line.number, cells, seeds, typed, links))
    return rows


def name_columns(rows: list[SheetRow]) -> dict[str, str]:
    """Return for each worksheet the heading of the column that names its sites, or an empty one."""
    by_worksheet = groupby(rows, attrgetter("worksheet"))
    return {worksheet: _name_column(list(islice(its_rows, _SAMPLE_LINES))) for worksheet, its_rows in by_worksheet}


def _name_column(rows: list[SheetRow]) -> str:
    """Names differ from row to row, and have fewer digits than codes do. They mostly stand to the left."""
    scores = {"": 0.0}
    for place, heading in enumerate(rows[0].cells):
        cells = {row.cells[heading] for row in rows if row.cells[heading] not in row.typed or not row.seeds}
        names = [cell for cell in cells if sum(map(str.isalpha, cell)) > sum(map(str.isdigit, cell))]
        is_named = bool(_NAME_HEADING.search(heading.lower()))
        scores[heading] = len(names) * (1 + is_named) * 0.9**place
    return max(scores, key=scores.__getitem__)


def _seeds_at(line: Line, column: int) -> list[Seed]:
    """What a cell shows goes before its hyperlink, which a spreadsheet keeps when the cell is typed over."""
    return seeds_in(line.cells[column]) or seeds_in(line.links.get(column, ""))


def _address_counts(lines: list[Line]) -> tuple[int, Counter[int]]:
    """The place of the first line with an address, and how many addresses each column has from there on."""
    found: list[tuple[int, list[int]]] = []
    for place, line in enumerate(lines):
        if not _is_comment(line) and (columns := [at for at in range(len(line.cells)) if _seeds_at(line, at)]):
            found.append((place, columns))
        if len(found) >= _SAMPLE_LINES:
            break
    # A title may well mention a domain.
    found = [(place, columns) for place, columns in found if not _is_title(lines[place])] or found
    counts = Counter(column for _, columns in found for column in columns)
    return (found[0][0] if found else 0), counts


def _is_title(line: Line) -> bool:
    is_sentence = " " in line.cells[0] or not line.cells[0].isascii()
    return line.is_banner or (is_sentence and not any(line.cells[1:]))


def _header_place(above: list[Line], counts: Counter[int]) -> int | None:
    """Above the first address stand titles, the header, and rows that have no address, in this order."""
    words = [sum(1 for cell in line.cells if cell and not _NUMBER.fullmatch(cell)) for line in above]
    most = max(words, default=0)
    for place, line in enumerate(above):
        if _is_comment(line) or line.is_banner:
            continue
        is_named = any(_is_heading(line.cells, column, heading) for column in counts for heading in _HEADINGS)
        is_fullest = words[place] == most > 1 and not _NUMBER.fullmatch(line.cells[0].lstrip("#"))
        if is_fullest or (is_named and (2 * words[place] > most or most <= 2)):
            return place
    return None


def _continues_header(upper: Line, lower: Line) -> bool:
    """In a header of two rows, the first heading is merged over both, and the lower row fills the upper's gaps."""
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    first_above, first_below = next(pair for pair in pairs if any(pair))
    return first_below in ("", first_above) and any(below and not above for above, below in pairs)


def _is_heading(cells: list[str], column: int, heading: re.Pattern[str]) -> bool:
    text = _cell(cells, column).lower()
    if sum(map(bool, cells)) == 1:  # alone on its line, it might as well be a mistake that mentions a URL
        return not heading.sub("", text).strip(" :：_") and bool(text)
    return bool(heading.search(text)) and "://" not in text


def _is_comment(line: Line) -> bool:
    first = line.cells[0]
    if first == "#":  # the heading of the rows' numbers
        return not any(line.cells[1:])
    return bool(COMMENT.match(first)) and not _NO_COMMENT.match(first)


def _repeats(line: Line, headings: list[str]) -> bool:
    """A long table may have its header again on each printed page."""
    return bool(headings) and list(filter(None, line.cells)) == list(filter(None, headings))


def _column_names(headings: list[str], body: list[Line]) -> dict[int, str]:
    """A different name for each column that has a heading or a cell. One without a heading goes by its letter."""
    used = {column for line in body for column, cell in enumerate(line.cells) if cell or column in line.links}
    used.update(column for column, heading in enumerate(headings) if heading)
    names: dict[str, int] = {}
    for column in sorted(used):
        name = " ".join(_cell(headings, column).split()) or _letters(column)
        if name in names:
            name = f"{name} ({_letters(column)})"
        names[name] = column
    return {column: name for name, column in names.items()}


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
