"""Making sense of a table of sites: where its header is, which columns hold the addresses, and which the names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from statistics import median_high
from typing import NamedTuple

from crawler.seeds.markup import NumberFormat, column_letters
from crawler.seeds.seed import COMMENT, Seed, seeds_in
from crawler.seeds.workbooks import Line
from recognition.hosts import host_of
from recognition.text.vocabulary import built_in_vocabulary
from recognition.text.words import fold

# What a heading may say of a column of addresses, from the surest down. Results are exported with `url` and `site`.
_RANKS = {"website": 3, "url": 2, "site": 1}
_UNKNOWN, _SIDE = 0, -1
_SAMPLE_ADDRESSES, _SAMPLE_LINES = 1000, 20_000
_LONGEST_HEADING = 200
_SPARE_COLUMNS = 30  # beyond the table's width, before the rest of a row is kept as one cell
_NUMBER = re.compile(r"[-+#]?[\d.,]+")
_REMARK = re.compile(r"[(（][^()（）]*[)）]")
_PASSWORD = re.compile(r"(?<=[:：][/／\\]{2})[^/\s]*@")
_SURE_ADDRESS = re.compile(r"://|www\.", re.IGNORECASE)
_FILE = re.compile(r"\.(png|jpe?g|gif|svg|webp|ico|zip|gz|pb|json|xml|csv|pdf)$", re.IGNORECASE)

Found = dict[int, dict[int, list[Seed]]]  # the addresses in a sample, by the line's place and the column


class SheetRow(NamedTuple):
    """One of the user's rows. Its cells, links and numbers go by heading."""

    worksheet: str  # empty in a text file
    line: int
    name: str | None
    cells: dict[str, str]
    seeds: list[Seed]
    links: dict[str, str]  # the addresses that only a hyperlink gives
    numbers: dict[str, tuple[float, NumberFormat]] | None


@dataclass
class Layout:
    """How a table is read."""

    headings: list[str]  # none if the table has no header
    body: int  # the place of the first line below the header
    width: int
    address_columns: list[int] = field(default_factory=list)  # none if any cell may hold an address
    columns_with_addresses: list[int] = field(default_factory=list)  # all that hold addresses
    name_column: int | None = None
    names: dict[int, str] = field(default_factory=dict)  # of each column that has a heading or a cell so far

    def __post_init__(self) -> None:
        self._taken: set[str] = set()
        for column, heading in enumerate(self.headings):
            if heading:
                self.name_of(column)

    def name_of(self, column: int) -> str:
        """Return a name that no other column has. One without a heading goes by its letter."""
        if column not in self.names:
            name = " ".join(_cell(self.headings, column).split()) or column_letters(column)
            while name in self._taken:
                name = f"{name} ({column_letters(column)})"
            self.names[column] = name
            self._taken.add(name)
        return self.names[column]

    def column_called(self, typed: str) -> int | None:
        """Return the column with this heading, or else with this letter."""
        wanted = fold(" ".join(typed.split()))
        by_name = (column for column, name in self.names.items() if fold(name) == wanted)
        by_letter = (column for column in range(self.width) if column_letters(column).lower() == wanted)
        return next(by_name, next(by_letter, None))


def heading_cues(text: str) -> frozenset[str]:
    return built_in_vocabulary("sheets").cues(text[:_LONGEST_HEADING])


def heading_rank(heading: str) -> int:
    """Return how surely a heading announces operators' own sites: from 3 down to -1, for licences, logos and such."""
    if "://" in heading:
        return _UNKNOWN
    cues = heading_cues(_REMARK.sub("", heading[:_LONGEST_HEADING]))
    cues = cues if "website" in cues else heading_cues(heading)  # "Website (from the register)", but "URL (logo)"
    return _SIDE if "side" in cues else max((_RANKS.get(cue, _UNKNOWN) for cue in cues), default=_UNKNOWN)


def take_sample(lines: Iterator[Line]) -> tuple[list[Line], Found]:
    """Read as many lines as it takes to know the table."""
    sample: list[Line] = []
    found: Found = {}
    for place, line in enumerate(lines):
        sample.append(line)
        columns = () if _is_comment(line) else range(len(line.cells))
        if by_column := {column: seeds for column in columns if (seeds := _seeds_at(line, column))}:
            found[place] = by_column
        if len(found) >= _SAMPLE_ADDRESSES or len(sample) >= _SAMPLE_LINES:
            break
    return sample, found


def find_layout(sample: list[Line], found: Found, starts_with_header: bool) -> Layout:
    width = median_high([len(line.cells) for line in sample] or [0])
    # A title may well mention a domain.
    found = {place: seeds for place, seeds in found.items() if not _is_title(sample[place])} or found
    if found and (starts_with_header or _is_dotted_header(sample, found)):
        first = sample[0 if starts_with_header else min(found)]
        found = {place: seeds for place, seeds in found.items() if sample[place].cells != first.cells}
    above = sample[: min(found, default=_SAMPLE_ADDRESSES)]
    columns = {column for seeds in found.values() for column in seeds}
    header = 0 if starts_with_header else _header_place(above, columns)
    if header is None:
        return Layout([], 0, width)
    headings, body = sample[header].cells, header + 1
    if body < len(above) and not starts_with_header and _continues_header(sample[header], sample[body]):
        pairs = zip_longest(headings, sample[body].cells, fillvalue="")
        headings, body = [lower or upper for upper, lower in pairs], body + 1
    last = max(column for column, heading in enumerate(["-", *headings]) if heading)
    layout = Layout(headings, body, max(last, min(width, last + _SPARE_COLUMNS)))
    layout.address_columns = _address_columns(headings, found)
    layout.columns_with_addresses = sorted(column for column in columns if column < layout.width)
    return layout


def find_name_column(layout: Layout, sample: list[Line]) -> int | None:
    """Return the column headed as a name, or else one whose cells differ, have few digits and stand to the left."""
    lines = sample[layout.body :][:_SAMPLE_ADDRESSES]
    merits = {}
    for column in (column for column in range(layout.width) if column not in layout.address_columns):
        cells = [cell for line in lines if (cell := _cell(line.cells, column))]
        cues = heading_cues(_cell(layout.headings, column))
        if not cues.isdisjoint(("other", "side", "identifier")):
            rank = -1
        else:
            is_mostly_filled = 2 * len(cells) >= len(lines)
            rank = is_mostly_filled * (2 * ("name" in cues) + ("operator" in cues and any(map(_is_word, cells))))
        if (names := sum(map(_is_wordy, set(cells)))) or rank > 0:
            merits[column] = rank, names * 0.9**column
    return max(merits, key=merits.__getitem__, default=None)


def read_rows(worksheet: str, lines: Iterable[Line], layout: Layout) -> Iterator[tuple[SheetRow | None, str, Line]]:
    """Yield each line of the body as a row, with what stands where its address should. A total is no row."""
    header = list(filter(None, layout.headings))
    usual = {name: "" for _, name in sorted(layout.names.items())}
    for line in lines:
        filled = {column: cell for column, cell in enumerate(line.cells) if cell or column in line.links}
        # A long table may have its header again on each printed page.
        if _is_comment(line) or list(filled.values()) == header:
            continue
        columns = _columns_to_read(line, layout)
        seeds = [seed for column in columns for seed in _seeds_at(line, column)]
        typed = " ".join(filter(None, (filled.get(column) for column in columns)))
        if not seeds and (line.is_banner or not any(map(str.isalnum, "".join(line.cells)))):
            continue
        if not seeds and _is_total(line, layout):
            yield None, typed, line
            continue
        cells = usual | {layout.name_of(column): _PASSWORD.sub("", cell) for column, cell in filled.items()}
        hidden = [column for column in columns if column in line.links and not seeds_in(line.cells[column])]
        links = {layout.names[column]: seed.url for column in hidden for seed in seeds_in(line.links[column])}
        numbers = None if line.numbers is None else {layout.names[at]: each for at, each in line.numbers.items()}
        name = cells[layout.names[layout.name_column]] if layout.name_column in filled else None
        yield SheetRow(worksheet, line.number, name or None, cells, seeds, links, numbers), typed, line


def narrow(line: Line, layout: Layout) -> bool:
    """Join what stands far beyond the table into one cell, lest one stray row widen them all. Tell if any did."""
    edge = layout.width + _SPARE_COLUMNS
    if not any(line.cells[edge + 1 :]):
        return False
    line.cells[edge:] = [", ".join(filter(None, line.cells[edge:]))]
    line.links = {column: url for column, url in line.links.items() if column < edge}
    line.numbers = line.numbers and {column: number for column, number in line.numbers.items() if column < edge}
    return True


def _address_columns(headings: list[str], found: Found) -> list[int]:
    """Return the columns with the surest heading, and those headed as a second address. Else that with most sites."""
    hosts: dict[int, set[str]] = defaultdict(set)
    page_hosts: dict[int, set[str]] = defaultdict(set)  # without those of pictures and downloads
    for column, seeds in chain.from_iterable(line.items() for line in found.values()):
        hosts[column] |= {host_of(seed.url) for seed in seeds}
        page_hosts[column] |= {host_of(seed.url) for seed in seeds if not _FILE.search(seed.url.split("/", 3)[3])}
    cues = {column: heading_cues(_cell(headings, column)) for column in sorted(hosts)}
    ranks = {column: heading_rank(_cell(headings, column)) for column in cues}
    ranks |= {column: _SIDE for column in ranks if not page_hosts[column] and ranks[column] < _RANKS["website"]}
    if named := [column for column, rank in ranks.items() if rank > _UNKNOWN]:
        # Beside a plain "URL", a "Permit URL" is something else.
        merits = {column: (ranks[column], not cues[column].isdisjoint(("plain", "operator"))) for column in named}
        best = max((merits[column] for column in named if "second" not in cues[column]), default=None)
        return [column for column in named if merits[column] == best or "second" in cues[column]]
    empty = [at for at, heading in enumerate(headings) if at not in ranks and heading_rank(heading) >= _RANKS["url"]]
    if empty and _UNKNOWN not in ranks.values():  # the operators have no sites, whatever their licences or feeds have
        return empty
    return sorted(ranks, key=lambda at: (-ranks[at], -len(hosts[at]) - len(page_hosts[at])))[:1]


def _is_dotted_header(sample: list[Line], found: Found) -> bool:
    """Whether the first line with an address is a header, with a heading such as `S.No` or `agency.website`."""
    place = min(found)
    first, own = sample[place], set(found[place])
    has_sure_address = first.links or any(map(_SURE_ADDRESS.search, first.cells))
    if has_sure_address or len(first.cells) < 2 or any(_names_addresses(line, own) for line in sample[:place]):
        return False
    rows = [at for at in found if sample[at].cells != first.cells and len(sample[at].cells) > 1]
    below = {column for at in rows for column in found[at]}
    if own.isdisjoint(below):
        return bool(below)
    # Of a heading that reads as an address, only the last part tells. So does another heading beside it.
    endings = [cell.rpartition(".")[2] for cell in first.cells]
    has_other_heading = any(not heading_cues(ending).isdisjoint(("name", "identifier")) for ending in endings)
    return has_other_heading and any(heading_rank(_cell(endings, column)) > _UNKNOWN for column in below)


def _is_total(line: Line, layout: Layout) -> bool:
    """Whether the line is labelled as a sum, in its first cell or in any up to where its address would be."""
    labels = [next(filter(None, line.cells), ""), *line.cells[: max(layout.address_columns, default=0) + 1]]
    return any("total" in heading_cues(label) for label in labels)


def _is_title(line: Line) -> bool:
    is_sentence = " " in line.cells[0] or not line.cells[0].isascii()
    return line.is_banner or (is_sentence and not any(line.cells[1:]))


def _header_place(above: list[Line], columns: set[int]) -> int | None:
    """Return which of the lines above the first address is the header. Titles precede it, and rows follow."""
    candidates = {place: line for place, line in enumerate(above) if not _is_comment(line) and not line.is_banner}
    words = {place: sum(1 for cell in line.cells if _is_word(cell)) for place, line in candidates.items()}
    most = max(words.values(), default=0)
    named = [place for place, line in candidates.items() if _names_addresses(line, columns)]
    for place, line in candidates.items():
        is_fullest = columns and words[place] == most > 1 and not _NUMBER.fullmatch(line.cells[0].lstrip("#"))
        is_full_enough = 2 * words[place] > min(most, _SPARE_COLUMNS) or most <= 2 or most > _SPARE_COLUMNS
        if is_fullest or (place in named and is_full_enough):
            return place
    return None


def _names_addresses(line: Line, columns: set[int]) -> bool:
    """Whether the line heads a column of addresses as such. In a table that has none yet, any column will do."""
    if sum(map(bool, line.cells)) == 1 and len(max(line.cells).split()) > 2:  # a remark that mentions a URL
        return False
    if not columns:
        return any(heading_rank(cell) >= _RANKS["url"] for cell in line.cells)
    return any(heading_rank(_cell(line.cells, column)) > _UNKNOWN for column in columns)


def _continues_header(upper: Line, lower: Line) -> bool:
    """Return whether `lower` is a header's second row: it fills the gaps, and shares the first heading."""
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    first_above, first_below = next(pair for pair in pairs if any(pair))
    return first_below in ("", first_above) and any(below and not above for above, below in pairs)


def _columns_to_read(line: Line, layout: Layout) -> Sequence[int]:
    usual, every = layout.address_columns, range(len(line.cells))
    if not usual:
        return every
    # An export joins sheets whose addresses stand in different columns.
    if line.last_seed and not any(_seeds_at(line, column) for column in usual):
        return [at for at in every if any(seed.url == line.last_seed for seed in _seeds_at(line, at))] or usual
    # A short line of a text file has lost its place in the columns.
    if line.numbers is None and len(line.cells) <= min(usual):
        return [column for column in every if heading_rank(_cell(layout.headings, column)) == _UNKNOWN]
    return usual


def _is_comment(line: Line) -> bool:
    """Return whether the line is a remark or an address that is commented out. "#1 Coaches, …" is a row."""
    first, *others = line.cells or [""]
    if not first.startswith(("#", "//")) or not COMMENT.match(first) or seeds_in(first):
        return False
    is_remark = first.startswith(("# ", "// ")) and not any(map(seeds_in, others))
    is_address = " " not in first and bool(seeds_in(first.lstrip("#")))
    return not others or is_remark or is_address or (first == "#" and not any(others))


def _seeds_at(line: Line, column: int) -> list[Seed]:
    """Return the addresses that a cell shows, or else its hyperlink's, which stays when a cell is typed over."""
    return seeds_in(_cell(line.cells, column)) or seeds_in(line.links.get(column, ""))


def _is_word(cell: str) -> bool:
    return bool(cell) and not _NUMBER.fullmatch(cell)


def _is_wordy(cell: str) -> bool:
    """Whether it could be a name: it has more letters than digits, and is more than an address."""
    is_address = " " not in cell and cell.isascii() and bool(seeds_in(cell)) and not cell[0].isupper()
    return sum(map(str.isalpha, cell)) > sum(map(str.isdigit, cell)) and not is_address


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
