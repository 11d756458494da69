"""The way a site writes dates, in one notation: YYYY YY, MMMM MMM MM M, DD D, dddd ddd, HH mm ss.

BBBB is the year of the Buddhist era, as in Thailand, and RRR that of the Republic of China, as in Taiwan.
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_TOKEN = re.compile(r"YYYY|YY|BBBB|RRR|M{1,4}|DD?|dddd?|HH|mm|ss")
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

# A hint for people repeats the first letters of their words for day, month and year: TT.MM.JJJJ, jj/mm/aaaa.
_HINT = re.compile(
    r"(?=(?<![a-zа-яå])(([a-zа-яå])\2{0,3})((?:[-/. ]|[年년] ?)?)(?!\2)(([a-zа-яå])\5{0,2})((?:[-/. ]|[月월] ?)?)(?!\5)"
    r"(([a-zа-яå])\8{0,3})([日일]?)(?![a-zа-яå]))"  # all in a look-ahead, so that candidates may overlap
)
_UNITS_AS_LETTERS = {"年": "yyyy", "月": "mm", "日": "dd"}
_YEAR_LETTERS, _MONTH_LETTERS, _DAY_LETTERS = "yajгråvtр", "mмkalb", "dtjgдpzh"
_YEAR_FIRST = re.compile(
    r"(?<!\d)(?:19\d\d|20\d\d|(?<!\.)1[01]\d)([-/.年년] ?)(\d\d?)([-/.月월] ?)(\d\d?)(?!\d)([日일]?)"
)
_COMPACT = re.compile(r"(?<!\d)20\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2((?:2[05])?\d\d)(?![\d./-])")
_NAMED = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS)
_DAY_AND_NAME = re.compile(rf"(?<!\d)(\d\d?)([ -])({_NAMED})(,? |-)((?:20)?\d\d)(?!\d)", re.IGNORECASE)
_NAME_AND_DAY = re.compile(rf"\b({_NAMED}) (\d\d?)(,? )20\d\d(?!\d)", re.IGNORECASE)
_WEEKDAY = re.compile(rf"({'|'.join(f'{day[:3]}(?:{day[3:]})?' for day in _WEEKDAYS)})(,? )", re.IGNORECASE)
_CLOCK = re.compile(r"\d([ T])\d\d:\d\d(:\d\d)?$")
_DIGITS = re.compile(r"(?:\\d|\[0-9\])\{(?:\d,)?([1-8])\}")
_CHOICE_OF_NUMBERS = re.compile(r"\([^()|]*\|[^()]*\)")  # as in (0[1-9]|1[012])
_NEAR_DAYS = 7
_BUDDHIST_ERA, _REPUBLIC_OF_CHINA = 543, -1911  # what each adds to a year


@dataclass(frozen=True)
class DateFormat:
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


def write_date(moment: datetime, pattern: str) -> str:
    month, weekday = MONTHS[moment.month - 1], _WEEKDAYS[moment.weekday()]
    texts = {"YYYY": f"{moment.year:04}", "YY": f"{moment:%y}", "DD": f"{moment:%d}", "D": str(moment.day)}
    texts |= {"MMMM": month, "MMM": month[:3], "MM": f"{moment:%m}", "M": str(moment.month)}
    texts |= {"dddd": weekday, "ddd": weekday[:3], "HH": f"{moment:%H}", "mm": f"{moment:%M}", "ss": f"{moment:%S}"}
    texts |= {"BBBB": str(moment.year + _BUDDHIST_ERA), "RRR": str(moment.year + _REPUBLIC_OF_CHINA)}
    return _TOKEN.sub(lambda token: texts[token[0]], pattern)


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
    return DateFormat(pattern + _clock_pattern(clock))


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


def _clock_pattern(clock: re.Match[str] | None) -> str:
    if clock is None:
        return ""
    return f"{clock[1]}HH:mm:ss" if clock[2] else f"{clock[1]}HH:mm"


def from_hint(text: str) -> DateFormat | None:
    """Read a placeholder such as "dd/mm/yyyy", in any language."""
    text = re.sub(r"(?<!\w)[年月日](?!\w)", lambda unit: _UNITS_AS_LETTERS[unit[0]], text.lower())
    text = re.sub(r" ([-/.]) ", r"\1", text).replace("-mon-", "-mmm-")
    for hint in _HINT.finditer(text):
        first, month, last = hint[1], hint[4], hint[7]
        if len(last) > len(first) or (last[0] in "yaгрrv" and first[0] != "y") or first[0] + last[0] == "tj":
            year, parts = last, ["D" * len(first), "M" * len(month), "Y" * len(last)]
            day = first
            if first[0] == "m":
                month, day = first, month
                parts[:2] = "M" * len(month), "D" * len(day)
        else:
            year, day, parts = first, last, ["Y" * len(first), "M" * len(month), "D" * len(last)]
        has_known_letters = year[0] in _YEAR_LETTERS and month[0] in _MONTH_LETTERS and day[0] in _DAY_LETTERS
        if has_known_letters and len(year) in (2, 4) and len(day) <= 2 and (hint[3] or len(month) == len(day) == 2):
            return DateFormat(f"{parts[0]}{hint[3]}{parts[1]}{hint[6]}{parts[2]}{hint[9]}")
    return None


def from_pattern(pattern: str, is_month_first: bool) -> DateFormat | None:
    r"""Read an input's `pattern`, such as \d{4}-\d{2}-\d{2}."""
    pattern = _CHOICE_OF_NUMBERS.sub(_part_chosen, pattern)
    shape = _DIGITS.sub(lambda digits: "9" * int(digits[1]), pattern).replace(r"\d", "9")
    shape = re.sub(r"[\\^$()\[\]]", "", shape)
    if "DD" in shape and "MM" in shape:
        return from_hint(re.sub("9999|YY99", "YYYY", shape))
    if re.fullmatch(r"9999(\W?)99(?:\1)99", shape):
        mark = shape[4].strip("9")
        return DateFormat(f"YYYY{mark}MM{mark}DD")
    if year_last := re.fullmatch(r"99(\W)99\W9999", shape):
        mark = year_last[1]
        order = ("MM", "DD") if is_month_first and mark != "." else ("DD", "MM")
        return DateFormat(mark.join([*order, "YYYY"]), is_guessed=mark != ".")
    return None


def _part_chosen(choice: re.Match[str]) -> str:
    if "19" in choice[0]:
        return "YY"
    return "DD" if "3[" in choice[0] or "30" in choice[0] else "MM"


def from_examples(texts: list[str], is_month_first: bool) -> DateFormat | None:
    """Read dates that the page shows. `is_month_first` is the custom of its language, for a date such as 03/02/2027."""
    for text in texts:
        if pattern := _unambiguous_pattern(text):
            return DateFormat(_weekday_pattern(text) + pattern + _clock_pattern(_CLOCK.search(text)), is_declared=False)
    examples = [found for text in texts if (found := _YEAR_LAST.search(text))]
    if not examples:
        return None
    first, mark, second, year = examples[0].groups()
    shows_month_first = _shows_month_first(examples)
    if shows_month_first is not None:
        is_month_first = shows_month_first
    width = _width(first, second)
    order = ("M" * width, "D" * width) if is_month_first else ("D" * width, "M" * width)
    pattern = mark.join([*order, "BBBB" if int(year) > 2500 else "Y" * len(year)])
    return DateFormat(_weekday_pattern(examples[0].string) + pattern, False, is_guessed=shows_month_first is None)


def _weekday_pattern(example: str) -> str:
    found = _WEEKDAY.match(example)
    return "d" * min(len(found[1]), 4) + found[2] if found else ""


def _unambiguous_pattern(text: str) -> str | None:
    if found := _YEAR_FIRST.search(text):
        width = _width(found[2], found[4])
        if 1 <= int(found[2]) <= 12 and 1 <= int(found[4]) <= 31:
            year = "RRR" if found.start(1) - found.start() == 3 else "YYYY"
            return f"{year}{found[1]}{'M' * width}{found[3]}{'D' * width}{found[5]}"
    if _COMPACT.search(text):
        return "YYYYMMDD"
    if found := _DAY_AND_NAME.search(text):
        day = _day_pattern(found[1], found[2])
        return f"{day}{found[2]}{'M' * min(len(found[3]), 4)}{found[4]}{'Y' * len(found[5])}"
    if found := _NAME_AND_DAY.search(text):
        return f"{'M' * min(len(found[1]), 4)} {_day_pattern(found[2], ' ')}{found[3]}YYYY"
    return None


def _day_pattern(day: str, mark: str) -> str:
    """A day such as the 24th does not show whether the 3rd is padded. Between words it mostly is not."""
    return "DD" if day[0] == "0" or (len(day) == 2 and mark != " ") else "D"


def _width(*numbers: str) -> int:
    return min(map(len, numbers))


def _shows_month_first(examples: list[re.Match[str]]) -> bool | None:
    """Return None unless the numbers tell: by one above 12, or by a day near today, as a form's default is."""
    for example in examples:
        if int(example[1]) > 12 or example[2] == ".":
            return False
        if int(example[3]) > 12:
            return True
    first, second, year = int(examples[0][1]), int(examples[0][3]), int(examples[0][4])
    year = year - _BUDDHIST_ERA if year > 2500 else 2000 + year % 100
    if not first or not second or first == second:
        return None
    today = datetime.now(UTC).date()
    for is_month_first, day in ((True, date(year, first, second)), (False, date(year, second, first))):
        if abs((day - today).days) <= _NEAR_DAYS:
            return is_month_first
    return None
