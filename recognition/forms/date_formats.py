"""The format in which a site wants a date, as its picker, a hint, a pattern or an example tells it."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from recognition.text.dates import WrittenDate, dates_in, format_hinted

_TIME = re.compile(r"([ T])%?[Hh]{1,2}:%?(?:mm?|ii?|MM?)(:%?[sS]{1,2})?$")

# What the letters mean in the formats of date pickers.
_MOMENT = {"YYYY": "YYYY", "YY": "YY", "DD": "DD", "D": "D", "ddd": "ddd", "dddd": "dddd"}
_MOMENT |= {letters: letters for letters in ("M", "MM", "MMM", "MMMM")}
_JAVA = _MOMENT | {"yyyy": "YYYY", "yy": "YY", "dd": "DD", "d": "D", "EEE": "ddd", "EEEE": "dddd"}
_BOOTSTRAP = {"yyyy": "YYYY", "yy": "YY", "mm": "MM", "m": "M", "M": "MMM", "MM": "MMMM", "mmm": "MMM", "mmmm": "MMMM"}
_BOOTSTRAP |= {"dd": "DD", "d": "D", "D": "ddd", "DD": "dddd"}
_JQUERY_UI = _BOOTSTRAP | {"yy": "YYYY", "y": "YY"}
_PHP = {"Y": "YYYY", "y": "YY", "m": "MM", "n": "M", "M": "MMM", "F": "MMMM", "d": "DD", "j": "D", "D": "ddd"}
_PHP |= {"l": "dddd", "b": "MMM", "B": "MMMM", "a": "ddd"}  # and strftime
_LETTER_RUN = re.compile(r"%?(([A-Za-z])\2*)")

_has_compact_date = re.compile(r"(?<!\d)20\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?!\d)").search
_DIGITS = re.compile(r"(?:\\d|\[0-9\])(?:\{(?:\d,)?([1-8])\})?")
_CHOICE_OF_NUMBERS = re.compile(r"\([^()|]*\|[^()]*\)")  # as in (0[1-9]|1[012])
_NEAR_DAYS = 7


@dataclass(frozen=True)
class DateFormat:
    """A format in the notation of `recognition.text.dates`, and how surely it is known."""

    pattern: str
    is_declared: bool = True  # else it was read off an example, which may look different tomorrow
    is_guessed: bool = False  # nothing told whether the day or the month comes first

    def lasting(self) -> str:
        """Return as much of the pattern as every day's example would show."""
        if self.is_declared:
            return self.pattern
        padded = re.sub("D+", "DD", re.sub("M+", lambda run: "MMM" if len(run[0]) > 2 else "MM", self.pattern))
        padded = re.sub("^d+,? ", "", padded)
        if either_way := re.match(r"(?:DD(\W)MM|MM(\W)DD)(\W.*)", padded):
            mark, rest = either_way[1] or either_way[2], either_way[3]
            return f"DD{mark}MM{rest} or MM{mark}DD{rest}"
        return padded


def from_picker(written: str, option: str = "format") -> DateFormat | None:
    """Read the format that a date picker is given, as the value of `option`."""
    clock = _TIME.search(written)
    day_part = written[: clock.start()] if clock else written
    runs = [run[1] for run in _LETTER_RUN.finditer(day_part)]
    meanings = _dialect(runs, option)
    if not meanings.keys() >= set(runs):
        return from_hint(written)
    pattern = _LETTER_RUN.sub(lambda run: meanings[run[1]], day_part)
    if not set(pattern) >= set("YMD"):
        return None
    return DateFormat(f"{pattern}{clock[1]}HH:mm{':ss' if clock[2] else ''}" if clock else pattern)


def _dialect(runs: list[str], option: str) -> dict[str, str]:
    if all(len(run) == 1 for run in runs):
        return _PHP
    if "YYYY" in runs or "YY" in runs:
        return _MOMENT | {"mm": "MM", "dd": "DD"}
    if option == "dateFormat" and "yyyy" not in runs:
        return _JQUERY_UI
    has_capital_months = not {"M", "MM", "MMM", "MMMM"}.isdisjoint(runs)
    # Bootstrap's picker writes "3 Feb 2027" as "d M yyyy"; to the others that M is a number.
    has_named_month = "M" in runs and (option != "dateFmt" and runs[-1] == "yyyy" and runs[0] != "M")
    return _JAVA if has_capital_months and not has_named_month else _BOOTSTRAP


def from_hint(text: str) -> DateFormat | None:
    """Read a placeholder such as "dd/mm/yyyy", in any language."""
    pattern = format_hinted(text)
    return DateFormat(pattern) if pattern else None


def from_pattern(pattern: str, is_month_first: bool) -> DateFormat | None:
    r"""Read an input's `pattern`, such as \d{4}-\d{2}-\d{2}, as the example of a date that it allows."""
    shape = _DIGITS.sub(lambda digits: "1" * int(digits[1] or 1), _CHOICE_OF_NUMBERS.sub(_number_chosen, pattern))
    example = re.sub(r"[\\^$()\[\]]", "", shape).replace("1111", "2011", 1)
    found = from_examples([example], is_month_first)
    return found and replace(found, is_declared=True)


def _number_chosen(choice: re.Match[str]) -> str:
    """Return a century, a day or a month that cannot be taken for another of them."""
    return "20" if "19" in choice[0] else "25" if "3[" in choice[0] or "30" in choice[0] else "12"


def from_examples(texts: list[str], is_month_first: bool) -> DateFormat | None:
    """Read dates that the page shows. `is_month_first` is the custom of its language, for a date such as 03/02/2027."""
    examples = [written for text in texts for written in dates_in(text) if written.format()]
    if not examples:
        return DateFormat("YYYYMMDD", is_declared=False) if any(map(_has_compact_date, texts)) else None
    example = next((written for written in examples if not written.part("mark")), examples[0])
    orders = [*(written.is_month_first for written in (example, *examples)), _order_near_today(example)]
    shown = next((order for order in orders if order is not None), None)
    pattern = example.format(is_month_first if shown is None else shown)
    return DateFormat(str(pattern), is_declared=False, is_guessed=shown is None)


def _order_near_today(example: WrittenDate) -> bool | None:
    """Return whether the month comes first, if one order gives a day near today, as a form's default is."""
    if example.is_month_first is not None or example.day == example.month:
        return None
    today = datetime.now(UTC).date()
    for is_month_first, month, day in ((True, example.day, example.month), (False, example.month, example.day)):
        if abs((date(example.year or today.year, month, day) - today).days) <= _NEAR_DAYS:
            return is_month_first
    return None
