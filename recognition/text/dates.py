"""Dates and times of day in a page's text. Their shapes are here, and their words in templates/words/dates.toml.

A date's format is told in one notation: YYYY YY, MMMM MMM MM M, DD D, dddd ddd, HH mm ss. BBBB is the year of the
Buddhist era, as in Thailand, and RRR that of the Republic of China, as in Taiwan.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from itertools import chain

from recognition.text.vocabulary import TEMPLATES, Vocabulary, read_phrases

_WORDS = read_phrases([TEMPLATES / "words" / "dates.toml"])
# Dates are written in the file's first language.
_MONTHS, _WEEKDAYS = [spellings.split() for spellings in _WORDS["months"][:12]], _WORDS["weekdays"][:7]
_ADDED_BY_ERA = {"BBBB": 543, "RRR": -1911, "YY": -2000, "YYYY": 0}
_TOKEN = re.compile(r"YYYY|YY|BBBB|RRR|M{1,4}|DD?|dddd?|HH|mm|ss")


def _any_of(*kinds: str) -> str:
    words = sorted({word for kind in kinds for word in _WORDS[kind]}, key=lambda word: (-len(word), word))
    return f"(?i:{'|'.join(map(re.escape, words))})"


_YEAR_SIGN, _MONTH_SIGN, _DAY_SIGN = map(_any_of, ("year_sign", "month_sign", "day_sign"))
_LETTER = r"[^\W\d_]"
_NAME = rf"(?P<name>[\u0e01-\u0e4e][\u0e01-\u0e4e.]{{2,11}}|(?:{_LETTER}|[\u0900-\u0963]){{2,14}}+)\.?"
_DAY = rf"(?P<day>\d\d?)(?!\d)(?:{_any_of('ordinal')}\b)?"
_JOINER = rf"(?:{_any_of('joiner', 'era')} )?"
_THEN_YEAR = rf"(?:(?:,? |-){_JOINER}(?P<year>(?:19|2[05])\d\d(?![\d:])|(?<=-)\d\d\b|\d\d$))?"
_STAMP = r"(?:(?P<before_clock>,? {1,3}|[Tt]|(?<=\D))\d\d?:\d\d(?P<seconds>:\d\d)?(?:\.\d+)?(?:Z|\+\d\d:?\d\d)?)?"
_SHAPES = [
    re.compile(shape + _STAMP)
    for shape in (
        rf"(?P<year>\d{{3,4}}) ?(?:[-/.]|{_YEAR_SIGN}) ?(?P<month>\d\d?) ?(?:[-/.]|{_MONTH_SIGN}) ?{_DAY}{_DAY_SIGN}?",
        r"(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4}(?!\d)|\d\d(?![-/.]?\d))",
        rf"(?P<month>\d\d?){_MONTH_SIGN} ?{_DAY}{_DAY_SIGN}?",
        rf"{_DAY} {_any_of('month_number')} (?P<month>\d\d?)(?!\d){_THEN_YEAR}",
        rf"{_DAY}(?:\.? |-){_JOINER}{_NAME}{_THEN_YEAR}",
        r"(?P<month>\d\d)(?P<bare>[-/])(?P<day>\d\d)(?![-/.:]?\d)",
    )
]
_NAME_FIRST = re.compile(rf"{_NAME} {_DAY}(?![.:]\d){_THEN_YEAR}{_STAMP}")
# It starts with a digit, not a look-behind, so that the search can skip ahead. The middle of a number starts no date.
_NUMBER = re.compile(r"\d(?<!\d\d)(?<!\d[.:/]\d)(?!\d{4})")
_LONGEST_NAME = 16
_is_in_a_word = re.compile(r"[\w-]").match
_has_word_next = re.compile(rf" {_LETTER}").match
_ends_with_leading_word = re.compile(rf"(?:\b{_any_of('leading')} |{_any_of('leading')}(?<![ -~]))$").search
_OPENING, _CLOSING, _SEPARATORS = "[(【（", "])】）", ":：|-–—·"
_EDGE = re.compile(rf"\W{{0,3}}{_any_of('era')}?")

# A hint for people repeats the first letters of their words for day, month and year: TT.MM.JJJJ, jj/mm/aaaa.
_HINT_LETTER = "[a-zåа-яα-ω]"
_HINT = re.compile(  # all in a look-ahead, so that candidates may overlap
    rf"(?=(?<!{_HINT_LETTER})(({_HINT_LETTER})\2{{0,3}})((?:[-/. ]|{_YEAR_SIGN} ?)?)"
    rf"(?!\2)(({_HINT_LETTER})\5{{0,2}})((?:[-/. ]|{_MONTH_SIGN} ?)?)"
    rf"(?!\5)(({_HINT_LETTER})\8{{0,3}})({_DAY_SIGN}?)(?!{_HINT_LETTER}))"
)
_ORDER_BY_LETTERS = {
    "".join(letters["DMY".index(part)] for part in order): order
    for order in ("YMD", "MDY", "DMY")
    for letters in _WORDS["letters"]
}
_LONE_SIGN = re.compile(rf"(?<!\w)(?:(?P<yyyy>{_YEAR_SIGN})|(?P<mm>{_MONTH_SIGN})|(?P<dd>{_DAY_SIGN}))(?!\w)")
_HINT_PAIRS = {f"{letters[at] * 2}[-/. ]{letters[at + 1] * 2}" for letters in _ORDER_BY_LETTERS for at in (0, 1)}
_has_hint_pair = re.compile("|".join(sorted(_HINT_PAIRS))).search
_has_date_shape = re.compile(rf"\b\d\d?[-/.]\d\d?[-/.]\d\d|\b20\d\d ?(?:[-/.]|{_YEAR_SIGN}) ?\d").search
_NAME_AND_YEAR = re.compile(rf"\b{_NAME} 20\d\d\b")

_MEASURE = rf"(?:[$¢-¥฿₠-₿￥%]|(?<![A-Za-z]){_any_of('measure')}(?![A-Za-z]))"
_AMOUNTS = r"\d{1,9}\.\d\d(?: ?[-–/] ?\d{1,9}\.\d\d)?"
_CLOCK_OR_AMOUNT = re.compile(
    rf"{_MEASURE}\.?[^\S\n]?{_AMOUNTS}|(?<!\d){_AMOUNTS}(?:{_MEASURE}|[^\S\n]{_MEASURE}(?!\d))"
    rf"|(?<![\d.])\d\d?\.(?:0\d|1[0-2])\.(?!\d)"  # a day and its month, as in "24.12."
    rf"|(?<!\d)(?<!\d[:.,])(?P<time>(?:[01]?\d|2[0-3])(?:[:：.]|{_any_of('hour_sign')} ?)[0-5]\d)(?::00)?(?![:.]?\d)"
)


@dataclass(frozen=True)
class WrittenDate:
    """A date as a text writes it, with any time of day that follows it."""

    found: re.Match[str]
    year: int | None
    month: int
    day: int
    is_month_first: bool | None = False  # of two numbers before a year; None if they could be either way round

    def part(self, name: str) -> str:
        """Return a part as it is written, such as "year" or the month's "name", or nothing."""
        return self.found.groupdict().get(name) or ""

    @property
    def iso(self) -> str:
        """YYYY-MM-DD, or --MM-DD without a year; empty if day and month could be swapped."""
        if self.is_month_first is None and self.part("mark") == "/" and self.day != self.month:
            return ""
        return f"{self.year or '-'}-{self.month:02}-{self.day:02}"

    def format(self, is_month_first: bool = False) -> str | None:
        """Return the format that writes other days alike, or None if `write_date` does not know its language."""
        name, day, year = self.part("name"), self.part("day"), self.part("year")
        month_name = _MONTHS[self.month - 1][0].lower()
        if not year or name.lower() not in ("", month_name, month_name[:3]):
            return None
        tokens = {"year": _era_of(year), "before_clock": f"{self.part('before_clock')}HH:mm"}
        if name:
            # A day such as the 24th does not show whether the 3rd is padded. Between words it mostly is not.
            is_padded = day[0] == "0" or (len(day) == 2 and "-" in self.found[0])
            tokens |= {"name": "M" * min(len(name), 4), "day": "DD" if is_padded else "D"}
        else:
            width = min(len(day), len(self.part("month")))
            first, second = "MD" if is_month_first and self.part("mark") else "DM"
            tokens |= {"day": first * width, "month": second * width}
        return self._with_tokens(tokens)

    def _with_tokens(self, tokens: dict[str, str]) -> str | None:
        text, pattern, end = self.found.string, "", self.found.start()
        for group in sorted(filter(self.part, tokens), key=self.found.start):
            pattern += text[end : self.found.start(group)] + tokens[group]
            end = self.found.end(group)
        if self.part("before_clock"):
            pattern += ":ss" if self.part("seconds") else ""
        else:
            pattern += re.split(r"\d", text[end : self.found.end()])[0]
        has_ordinal = re.search("D[a-z]", pattern)
        return None if has_ordinal else _weekday_format(text) + pattern


def dates_in(text: str) -> Iterator[WrittenDate]:
    """Yield the dates of a text, in order."""
    end = 0
    for number in _NUMBER.finditer(text):
        if number.start() >= end and (written := _date_at(text, number.start(), end)):
            end = written.found.end()
            yield written


def _date_at(text: str, start: int, earliest: int) -> WrittenDate | None:
    """Return the date whose first number is at `start`."""
    for shape in _SHAPES:
        if (found := shape.match(text, start)) and (written := _read(found)):
            return written
    if start and text[start - 1] == " ":
        word = text[max(start - _LONGEST_NAME, earliest) : start - 1].rpartition(" ")[2].lstrip(_OPENING + _SEPARATORS)
        if found := _NAME_FIRST.match(text, start - 1 - len(word)):
            return _read(found)
    return None


def _read(found: re.Match[str]) -> WrittenDate | None:
    parts = found.groupdict()
    month = _month_named(found) if parts.get("name") else int(parts["month"])
    day, year = int(parts["day"]), None
    if not month:
        return None
    if parts.get("year"):
        year = int(parts["year"]) - _ADDED_BY_ERA[_era_of(parts["year"])]
        if not (2011 <= year <= 2040 if len(parts["year"]) == 3 else 1900 <= year < 2100):
            return None
    is_month_first: bool | None = False
    if month > 12 and (parts.get("mark") or parts.get("bare")):
        month, day, is_month_first = day, month, True
    elif day <= 12 and parts.get("mark") in ("/", "-"):
        is_month_first = None
    try:
        date(year or 2000, month, day)
    except ValueError:
        return None
    return WrittenDate(found, year, month, day, is_month_first)


def _era_of(year: str) -> str:
    return "BBBB" if int(year) > 2500 else {2: "YY", 3: "RRR"}.get(len(year), "YYYY")


def _month_named(found: re.Match[str]) -> int | None:
    """Without a year, "1 out of 5", "route 5 may close" and "Gen 3" name no month."""
    name = found["name"]
    month = month_in(name)
    if not month or found["year"]:
        return month
    if found.start("name") < found.start("day") and name.title() not in _MONTHS[month - 1]:
        return None
    is_in_sentence = name.islower() and _has_word_next(found.string, found.end())
    return None if is_in_sentence and name in _WORDS["doubtful"] else month


@cache
def _month_names() -> Vocabulary:
    listed = _WORDS["months"]
    return Vocabulary({str(month + 1): " ".join(listed[month::12]).split() for month in range(12)})


def month_in(text: str) -> int | None:
    """Return the number of the month that a text names, in any language."""
    return min(map(int, _month_names().cues(text)), default=None)


def month_shown(texts: list[str]) -> date | None:
    """Return the first day of the month that a calendar's heading names, in one of its texts or in two neighbours."""
    for place, text in enumerate(texts):
        if year := re.search(r"(?<!\d)2[05]\d\d(?!\d)", text):
            for rest in (text.replace(year[0], " "), *texts[max(place - 1, 0) : place], *texts[place + 1 : place + 3]):
                month = month_in(rest) or next(map(int, re.findall(r"\d+", rest)), 0)
                if 1 <= month <= 12:
                    return date(int(year[0]) - _ADDED_BY_ERA[_era_of(year[0])], month, 1)
    return None


@cache
def _part_names() -> Vocabulary:
    return Vocabulary({part: [f"={word}" for word in _WORDS[part]] for part in ("day", "month", "year")})


def part_named(word: str) -> str | None:
    """Return "day", "month" or "year", if the word is one for that part of a date."""
    return min(_part_names().cues(word), default=None)


def _stands_apart(written: WrittenDate) -> bool:
    is_short = len(written.part("year")) in (2, 3) and len(written.part("month") + written.part("day")) < 4
    could_be_a_version = is_short and not any(map(str.isalpha, written.found[0]))  # such as 1.2.10
    return not could_be_a_version and not _is_in_a_word(written.found.string, written.found.end())


def date_in(text: str) -> str | None:
    """Return the first date that stands apart from the words around it, as `WrittenDate.iso` spells it."""
    return next((written.iso for written in dates_in(text) if _stands_apart(written)), None)


def has_date(text: str) -> bool:
    return date_in(text) is not None


def split_date(title: str) -> tuple[str, str | None]:
    """Return a title without the date at either end of it, and that date. One that the sentence needs stays."""
    dates = [written for written in dates_in(title) if _stands_apart(written)]
    for written in dates[-1:]:
        before, after = title[: written.found.start()], title[written.found.end() :]
        is_set_off = _is_set_off(written, before.rstrip()[-1:]) and not _ends_with_leading_word(before[-_LONGEST_NAME:])
        if is_set_off and _EDGE.fullmatch(after):
            return before[:-1] if before.endswith(tuple(_OPENING)) else before, written.iso
    for written in dates[:1]:
        before, after = title[: written.found.start()], title[written.found.end() :]
        if _EDGE.fullmatch(before) and after[:1] in f" :：{_CLOSING}" and _is_set_off(written, after.lstrip()[:1]):
            return after[1:] if after.startswith(tuple(_CLOSING)) else after, written.iso
    return title, None


def _is_set_off(written: WrittenDate, neighbour: str) -> bool:
    """A day and a month's name could be a part of the title, unless a sign parts them from it."""
    return bool(written.year) or not written.part("name") or neighbour in _SEPARATORS + _OPENING + _CLOSING


def shows_date(text: str) -> bool:
    """Return whether a field that shows this text holds a date: it has one, a month of a year, or a hint at one."""
    if _has_hint_pair(text.lower()):
        return True
    if not _NUMBER.search(text):
        return False
    if _has_date_shape(text) or any(not written.part("bare") for written in dates_in(text)):
        return True
    return any(map(month_in, _NAME_AND_YEAR.findall(text)))


def format_hinted(text: str) -> str | None:
    """Return the format that a hint such as "dd/mm/yyyy" asks for, in any language."""
    text = _LONE_SIGN.sub(lambda sign: str(sign.lastgroup), text.lower())
    text = re.sub(r" ([-/.]) ", r"\1", text).replace("-mon-", "-mmm-")  # Oracle's way to write MMM
    for hint in _HINT.finditer(text):
        order = _ORDER_BY_LETTERS.get(hint[2] + hint[5] + hint[8], "")
        widths = dict(zip(order, map(len, hint.group(1, 4, 7)), strict=False))
        is_whole = order and widths["Y"] in (2, 4) and widths["D"] <= 2
        if is_whole and (hint[3] or widths["M"] == widths["D"] == 2):
            return "".join(chain(*zip((part * widths[part] for part in order), hint.group(3, 6, 9), strict=True)))
    return None


def _weekday_format(text: str) -> str:
    word = re.match(r"([A-Za-z]+)(,? )", text)
    is_weekday = word and any(word[1].title() in (name, name[:3]) for name in _WEEKDAYS)
    return "d" * min(len(word[1]), 4) + word[2] if word and is_weekday else ""


def write_date(moment: datetime, pattern: str) -> str:
    """Return the moment in a format of this module's notation."""
    month, weekday = _MONTHS[moment.month - 1][0], _WEEKDAYS[moment.weekday()]
    texts = {era: str(moment.year + added) for era, added in _ADDED_BY_ERA.items()}
    texts |= {"YYYY": f"{moment.year:04}", "YY": f"{moment:%y}", "DD": f"{moment:%d}", "D": str(moment.day)}
    texts |= {"MMMM": month, "MMM": month[:3], "MM": f"{moment:%m}", "M": str(moment.month)}
    texts |= {"dddd": weekday, "ddd": weekday[:3], "HH": f"{moment:%H}", "mm": f"{moment:%M}", "ss": f"{moment:%S}"}
    return _TOKEN.sub(lambda token: texts[token[0]], pattern)


def clock_times(text: str) -> list[str]:
    """Return the times that could be departures, as written. Prices, dates and time stamps are left out."""
    ends = [0, *(end for written in dates_in(text) if not written.part("bare") for end in written.found.span()), None]
    undated = "\n".join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    return [time for time in _CLOCK_OR_AMOUNT.findall(undated) if time]
