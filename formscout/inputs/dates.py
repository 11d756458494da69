"""Moments as people type them: a date in any usual spelling, or a span back from now. All in local time."""

import re
import unicodedata
import warnings
from datetime import datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from recognition.errors import InputError
from storage.text.folding import simplified

_UNITS = {
    "minutes": "min mins minute minutes 分钟",
    "hours": "h hr hrs hour hours 小时 个小时 钟头 个钟头",
    "days": "d day days 天",
    "weeks": "w wk wks week weeks 周 星期 个星期 礼拜 个礼拜",
    "months": "mo month months 个月",
    "years": "y yr yrs year years 年",
}
_UNIT_OF = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings.split()}
_DAYS_BACK = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1, "前天": 2}
_HALVES = {"hours": "30min", "days": "12h", "weeks": "3.5d", "months": "15d", "years": "6mo"}
_SPAN = re.compile(
    r"(?:last |past |最?近|过去)? ?(?P<count>\d{1,5}(?:\.\d+)?|[一二两三四五六七八九十]{1,3}|半|an? |one )"
    r" ?(?P<unit>[^\W\d]+?)(?: ago|[以之]?[前内]|以?来)?"
)
_CHINESE_YEAR = re.compile(r"^(\d{4}) ?年$")
_CHINESE_DATE = re.compile(r"(?:(\d{4}) ?年 ?)?(\d\d?) ?月(?: ?(\d\d?) ?[日号])?")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


def parse_moment(text: str, end_of_day: bool = False, now: datetime | None = None) -> datetime:
    """A date without a time stands for its first moment or, with `end_of_day`, its last."""
    now = now or datetime.now().astimezone()
    typed = simplified(" ".join(unicodedata.normalize("NFKC", text).lower().split()))
    typed = _CHINESE_YEAR.sub(r"\1", typed)
    try:
        span = _SPAN.fullmatch(typed)
        if span and span["unit"] in _UNIT_OF:
            unit = _UNIT_OF[span["unit"]]
            if span["count"] == "半":
                return parse_moment(_HALVES[unit], now=now)
            then: datetime = now - relativedelta(**{unit: _number(span["count"])})
            return then
        if typed in _DAYS_BACK:
            day = now.date() - timedelta(_DAYS_BACK[typed])
            return datetime.combine(day, time.max if end_of_day else time.min).astimezone()
        if re.fullmatch(r"\d{1,3}|\d+ ?[ms]", typed):
            raise ValueError("a number that could be a day or a span")
        return _parse_date(_CHINESE_DATE.sub(_in_english, typed).upper(), end_of_day, now)
    except InputError:
        raise
    except (ValueError, OverflowError, LookupError, parser.UnknownTimezoneWarning):
        raise InputError(
            "'{text}' is neither a date such as {today} nor a span such as 12h or 7d", text=text, today=now.date()
        ) from None


def _number(count: str) -> float:
    """Read digits, an English "a" or "one", or a Chinese numeral below 100."""
    if count[0].isdigit():
        return float(count)
    if count.isascii():
        return 1
    digits = {character: unicodedata.numeric(character) for character in "一二三四五六七八九"} | {"两": 2}
    if "十" not in count:
        return digits[count]
    tens, ones = count.split("十")
    return 10 * digits[tens or "一"] + (digits[ones] if ones else 0)


def _in_english(date: re.Match[str]) -> str:
    year, month, day = date.groups("")
    return f"{day} {_MONTHS.split()[range(1, 13).index(int(month))]} {year} "


def _parse_date(typed: str, end_of_day: bool, now: datetime) -> datetime:
    has_year = bool(re.search(r"\d{4}", typed))
    clock = time.max if end_of_day and ":" not in typed else time.min
    today = datetime.combine(now.date(), clock)
    has_month = any(month in typed.lower() for month in _MONTHS.split())
    default = today.replace(month=12, day=31) if end_of_day else today.replace(month=1, day=1)
    if not has_year and not has_month:
        default = today
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        moment: datetime = parser.parse(typed, default=default)
        other = moment if re.match(r"\d{4}", typed) else parser.parse(typed, default=default, dayfirst=True)
    if other != moment:
        raise InputError(
            "'{text}' could be {one} or {other}: write it in one of those ways",
            text=typed,
            one=moment.date(),
            other=other.date(),
        )
    if not has_year and moment.astimezone().date() > now.date() and not (end_of_day and moment.month == now.month):
        # A weekday, or a day without its year, is the last one and not the next.
        moment -= relativedelta(weeks=1) if typed.isalpha() and not has_month else relativedelta(years=1)
    return moment.astimezone()
