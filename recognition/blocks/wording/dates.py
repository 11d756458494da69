"""The date that a list prints beside a title."""

import re
from datetime import date

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?a:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)\.?"
)
_DATE = (
    r"(?<!\d)(?:(?P<year>(?:19|20)\d\d) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)[日일]?"
    r"|(?P<first>\d\d?)(?P<mark>[./-])(?P<second>\d\d?)(?P=mark)(?P<last_year>(?:19|20)\d\d)"
    r"|(?P<taiwanese>1[01]\d[/.]\d\d[/.]\d\d)"
    r"|(?P<bare>\d\d[-/]\d\d|\d\d?月\d\d?日)"
    rf"|(?P<worded>(?:\d\d?(?:st|nd|rd|th|\.)? {_MONTH}|\b{_MONTH} \d\d?(?:st|nd|rd|th)?)(?:,? (?:19|20)\d\d)?))"
    r"(?:[ T]\d\d?:\d\d(?::\d\d)?)?"
)
_AT_START = re.compile(rf"\W{{0,3}}{_DATE}(?![\d-])[\])】）]?", re.IGNORECASE)
_AT_END = re.compile(rf"[\[(【（]?{_DATE}\W{{0,3}}$", re.IGNORECASE)
_ANYWHERE = re.compile(rf"{_DATE}(?![\w-])", re.IGNORECASE)
# Every date has this, and it is far quicker to look for. A date starts little before it.
_HINT = re.compile(
    r"[0-9０-９](?: ?[-/.年년月] ?\d|(?i:(?:st|nd|rd|th|\.)? [adfjmnos][aceopu][bcglnprtvy])|(?<=[a-zA-Z.] \d))"
)
_BEFORE_HINT = 12
_LONGEST = 34


def date_in(text: str) -> str | None:
    """YYYY-MM-DD, or --MM-DD without a year; empty if day and month could be swapped; None if there is no date."""
    for hint in _HINT.finditer(text):
        found = _ANYWHERE.search(text, max(hint.start() - _BEFORE_HINT, 0), hint.start() + _LONGEST)
        if found and found.start() <= hint.start():
            return _spelled(found)
    return None


def has_date(text: str) -> bool:
    return date_in(text) is not None


def split_date(text: str) -> tuple[str, str | None]:
    """A title without the date at either end of it, and that date. One that the sentence needs stays."""
    if not (hint := _HINT.search(text)):
        return text, None
    last = _HINT.search(text, max(len(text) - _LONGEST, 0))
    found = last and _AT_END.search(text, max(last.start() - _BEFORE_HINT, 0))
    if found and (day := _spelled(found)) is not None:
        before = text[: found.start()]
        if _is_set_off(found, before.rstrip()[-1:]) and not before.endswith(
            ("from ", "on ", "until ", "to ", "of ", "至", "于")
        ):
            return before, day
    found = _AT_START.match(text) if hint.start() <= _BEFORE_HINT + 3 else None
    if found and (day := _spelled(found)) is not None:
        after = text[found.end() :]
        if _is_set_off(found, after.lstrip()[:1]) and (after[:1] in " :：" or not found[0][-1].isalnum()):
            return after, day
    return text, None


def _is_set_off(found: re.Match[str], neighbour: str) -> bool:
    has_year = found["year"] or found["last_year"] or found["taiwanese"] or found[0].strip("])】）")[-4:].isdigit()
    return bool(has_year or found["bare"] or neighbour in ":：|-–—·" or not found[0][0].isalnum())


def _spelled(found: re.Match[str]) -> str | None:
    year = found["year"] or found["last_year"]
    if found["year"]:
        month, day = int(found["month"]), int(found["day"])
    elif found["first"]:
        day, month = int(found["first"]), int(found["second"])
        if found["mark"] == "/" and day != month and max(day, month) <= 12:
            return ""
        day, month = (month, day) if month > 12 else (day, month)
    elif found["taiwanese"]:
        since_1911, month, day = map(int, re.findall(r"\d+", found["taiwanese"]))
        year = str(1911 + since_1911)
    elif found["bare"]:
        month, day = map(int, re.findall(r"\d+", found["bare"]))
        day, month = (month, day) if month > 12 else (day, month)
    else:
        number, *years = re.findall(r"\d+", found["worded"])
        month = next(place for place, name in enumerate(_MONTHS, 1) if name in found["worded"].lower())
        day, year = int(number), years[0] if years else None
    try:
        spelled = date(int(year or 2000), month, day).isoformat()
    except ValueError:
        return None
    return spelled if year else f"-{spelled[4:]}"
