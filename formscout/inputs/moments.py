"""Moments as people type them: a date in any usual spelling, or a span back from now. All in local time."""

import re
import unicodedata
import warnings
from datetime import datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from recognition.errors import InputError
from recognition.text.vocabulary import TEMPLATES, read_phrases
from storage.text.folding import simplified

_WORDS = read_phrases([TEMPLATES / "words" / "spans.toml"])
_ANY = {cue: f"(?:{'|'.join(words)})" for cue, words in _WORDS.items()}
_HALVES = {"hours": "30min", "days": "12h", "weeks": "3.5d", "months": "15d", "years": "6mo"}
_UNIT_OF = {word: unit for unit in ("minutes", *_HALVES) for word in _WORDS[unit]}
_DAYS_BACK = {word: days for days in range(3) for word in _WORDS[str(days)]}
_DIGITS = dict.fromkeys(_WORDS["one"], 1) | dict.fromkeys(_WORDS["two"], 2)
_SPAN = re.compile(
    rf"{_ANY['before']}? ?(?P<count>\d{{1,5}}(?:\.\d+)?|{_ANY['one']}(?= )|[^\0-\x7f]{{1,3}}?)"
    rf" ?(?P<unit>{'|'.join(_UNIT_OF)}) ?{_ANY['after']}?"
)
_SIGNED_YEAR = re.compile(rf"^(\d{{4}}) ?{_ANY['year_sign']}$")
_SIGNED_DATE = re.compile(
    rf"(?:(\d{{4}}) ?{_ANY['year_sign']} ?)?(\d\d?) ?{_ANY['month_sign']}(?: ?(\d\d?) ?{_ANY['day_sign']})?"
)
_MONTHS = [names[0].lower() for names in parser.parserinfo.MONTHS]


def parse_moment(text: str, end_of_day: bool = False, now: datetime | None = None) -> datetime:
    """A date without a time stands for its first moment or, with `end_of_day`, its last."""
    now = now or datetime.now().astimezone()
    typed = simplified(" ".join(unicodedata.normalize("NFKC", text).lower().split()))
    typed = _SIGNED_YEAR.sub(r"\1", typed)
    try:
        if typed not in _DAYS_BACK and (span := _SPAN.fullmatch(typed)):
            unit = _UNIT_OF[span["unit"]]
            if span["count"] in _WORDS["half"]:
                return parse_moment(_HALVES[unit], now=now)
            then: datetime = now - relativedelta(**{unit: _number(span["count"])})
            return then
        if typed in _DAYS_BACK:
            day = now.date() - timedelta(_DAYS_BACK[typed])
            return datetime.combine(day, time.max if end_of_day else time.min).astimezone()
        if re.fullmatch(r"\d{1,3}|\d+ ?[ms]", typed):
            raise ValueError("a number that could be a day or a span")
        return _parse_date(_SIGNED_DATE.sub(_in_english, typed).upper(), end_of_day, now)
    except InputError:
        raise
    except (ValueError, OverflowError, LookupError, parser.UnknownTimezoneWarning):
        raise InputError(f"'{text}' is neither a date such as {now.date()} nor a span such as 12h or 7d") from None


def _number(count: str) -> float:
    """Read digits, a word for one or two, or a Chinese numeral below 100."""
    if count[0].isdigit():
        return float(count)
    *tens, ones = re.split(_ANY["ten"], count, maxsplit=1)
    return 10 * sum(_digit(digit) or 1 for digit in tens) + _digit(ones)


def _digit(word: str) -> float:
    digit = _DIGITS.get(word) or (unicodedata.numeric(word) if len(word) == 1 else 0)
    if word and not 1 <= digit <= 9:
        raise ValueError("no digit")
    return digit


def _in_english(date: re.Match[str]) -> str:
    year, month, day = date.groups("")
    return f"{day} {_MONTHS[range(1, 13).index(int(month))]} {year} "


def _parse_date(typed: str, end_of_day: bool, now: datetime) -> datetime:
    has_year = bool(re.search(r"\d{4}", typed))
    clock = time.max if end_of_day and ":" not in typed else time.min
    today = datetime.combine(now.date(), clock)
    has_month = any(month in typed.lower() for month in _MONTHS)
    default = today.replace(month=12, day=31) if end_of_day else today.replace(month=1, day=1)
    if not has_year and not has_month:
        default = today
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        moment: datetime = parser.parse(typed, default=default)
        other = moment if re.match(r"\d{4}", typed) else parser.parse(typed, default=default, dayfirst=True)
    if other != moment:
        raise InputError(f"'{typed}' could be {moment.date()} or {other.date()}: write it in one of those ways")
    if not has_year and moment.astimezone().date() > now.date() and not (end_of_day and moment.month == now.month):
        # A weekday, or a day without its year, is the last one and not the next.
        moment -= relativedelta(weeks=1) if typed.isalpha() and not has_month else relativedelta(years=1)
    return moment.astimezone()
