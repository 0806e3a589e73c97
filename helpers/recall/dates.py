"""Finds the periods that a query names, in words or as ISO dates, in the machine's time zone."""

import re
from calendar import isleap
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from ..base import cues

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = {
    **{word: n for n, word in enumerate(("one", "two", "three", "four", "five", "six", "seven"), 1)},
    "eight": 8,
    "nine": 9,
    "ten": 10,
    "a": 1,
    "an": 1,
    "a couple of": 2,
    "a few": 3,
    "few": 3,
}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|sept|{'|'.join(month[:3] for month in _MONTHS)})\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19[7-9]|20\d)\d)"
_AMOUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)}) (?P<unit>day|week|month|year)s?"
# A month or day without its year may be that of any recent year.
_YEARS_BACK = 6
_MOST_PERIODS = 12

_Days = list[tuple[date, date]]


@dataclass(frozen=True, slots=True)
class Period:
    start: float
    end: float


def periods(text: str, now: float) -> tuple[tuple[Period, ...], str]:
    """The periods named in the text, and the text without those words."""
    today = datetime.fromtimestamp(now).astimezone().date()
    found: list[Period] = []
    text = _in_english(text)
    for pattern, read in _FORMS:
        for match in reversed(list(pattern.finditer(text))):
            try:
                parts = {name: value.lower() for name, value in match.groupdict().items() if value}
                found += [Period(_midnight(first), _midnight(after)) for first, after in read(parts, today)]
            except (ValueError, OverflowError, OSError, LookupError):
                continue
            text = f"{text[: match.start()]} {text[match.end() :]}"
    return tuple(dict.fromkeys(found))[:_MOST_PERIODS], text


def _in_english(text: str) -> str:
    """The text with the date phrases of other languages put into English."""
    for foreign, english in cues.lists("dates").items():
        text = re.sub(rf"(?i)\b(?:{foreign})\b", english.strip(), text)
    return text


def _midnight(day: date) -> float:
    return datetime.combine(day, time()).astimezone().timestamp()


def _days(first: date, count: int = 1) -> _Days:
    return [(first, first + timedelta(count))]


def _month(year: int, month: int) -> tuple[date, date]:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1)


def _calendar(parts: dict[str, str], today: date) -> _Days:
    if "month" not in parts:
        return [(date(int(parts["year"]), 1, 1), date(int(parts["year"]) + 1, 1, 1))]
    name = parts["month"]
    month = int(name) if name.isdigit() else [each[:3] for each in _MONTHS].index(name[:3]) + 1
    if "year" in parts:
        years = [int(parts["year"])]
    elif parts.get("which") == "last":
        years = [today.year - (month >= today.month)]
    elif parts.get("which") == "this":
        years = [today.year]
    else:
        years = [today.year - (month > today.month) - back for back in range(_YEARS_BACK)]
    if "day" in parts:
        if (month, parts["day"]) == (2, "29"):
            years = [year for year in years if isleap(year)] or years
        return [span for year in years for span in _days(date(year, month, int(parts["day"])))]
    return [_month(year, month) for year in years]


def _this_or_last(parts: dict[str, str], today: date) -> _Days:
    back = int(parts["which"] == "last")
    monday = today - timedelta(today.weekday())
    match parts["unit"]:
        case "week":
            return _days(monday - timedelta(7 * back), 7)
        case "weekend":
            return _days(monday + timedelta(5 if not back and today.weekday() > 4 else -2), 2)
        case "month":
            day = today.replace(day=1) - timedelta(back)
            return [_month(day.year, day.month)]
        case _:
            return _calendar({"year": str(today.year - back)}, today)


def _length(parts: dict[str, str]) -> int:
    return (_NUMBERS.get(parts["count"]) or int(parts["count"])) * _DAYS_IN[parts["unit"]]


def _ago(parts: dict[str, str], today: date) -> _Days:
    # "Two weeks ago" is as vague as its unit.
    margin = _DAYS_IN[parts["unit"]] * (2 if "few" in parts["count"] else 1) // 2
    return _days(today - timedelta(_length(parts) + margin), 2 * margin + 1)


def _past(parts: dict[str, str], today: date) -> _Days:
    return _days(today - timedelta(_length(parts)), _length(parts) + 1)


def _weekday(parts: dict[str, str], today: date) -> _Days:
    return _days(today - timedelta((today.weekday() - _WEEKDAYS.index(parts["day"]) - 1) % 7 + 1))


def _back(count: int) -> Callable[[dict[str, str], date], _Days]:
    return lambda _, today: _days(today - timedelta(count))


_FORMS = [
    (re.compile(rf"(?<![\w/.-])(?:{pattern})(?![\w/-]|\.\w)", re.IGNORECASE), read)
    for pattern, read in (
        (rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
        # On their own, "may" and "march" are verbs, and 2048 is a number.
        (rf"(?P<which>last|this(?! may)|in|during|of|from|early|late|mid)[ -]{_MONTH}", _calendar),
        (rf"(?:in|during|of|from) {_YEAR}", _calendar),
        (rf"{_AMOUNT} ago", _ago),
        (rf"(?:last|past) {_AMOUNT}", _past),
        (r"(?P<which>last|this) (?P<unit>weekend|week|month|year)", _this_or_last),
        (rf"(?:last|on) (?P<day>{'|'.join(_WEEKDAYS)})", _weekday),
        (r"day before yesterday", _back(2)),
        (r"yesterday|last night", _back(1)),
        (r"today|this (?:morning|afternoon|evening)", _back(0)),
    )
]
