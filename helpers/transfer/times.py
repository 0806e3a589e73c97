"""Reads a time as its writer meant it, or refuses it."""

import re
import time
from datetime import UTC, datetime
from functools import partial

from ..base.errors import BadInput

#: For each way to read 01/02/2026: whether the day comes first.
ORDERS = {"dmy": True, "mdy": False}
LATEST = datetime(3000, 1, 1, tzinfo=UTC).timestamp()
# Not 202603020915 or 20260302091500, which are dates.
_STAMP = re.compile(r"(?!20\d{10}(?:\d\d)?$)\d{9,19}(\.\d*)?|\d\.\d+[eE]\+?\d\d?")
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?\d{2,4}(?!\d)")
# GMT+2 means two hours ahead to everyone but dateutil; JavaScript adds the zone's name in brackets.
_NOISE = re.compile(r"\b(?:GMT|UTC)(?=[+-]\d)|\s*\([^()]*\)$|\[[\w/+-]+\]$")
_ZONE = re.compile(r"\d ?[zZ]\s*$|:\d\d(\.\d+)? ?[+-]\d\d|\b(GMT|UTC|[A-Z]{2,3}T|MSK)\b")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
# Not BST, CST or IST, which each name several zones.
_HOURS = {
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "WET": 0,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
_FILLERS = datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03")


def parse(value: object, day_first: bool | None = None) -> float | None:
    """Return seconds since 1970. A time without a zone is local; 01/02/2026 needs `day_first`."""
    text = "" if value is None else str(value).strip()
    if not text:
        return None
    try:
        if text[4:5] != "-" and _STAMP.fullmatch(text):
            seconds = float(text)
            while seconds > LATEST:
                seconds /= 1000
        else:
            seconds = _moment(text, day_first).timestamp()
    except (ValueError, OverflowError, OSError, ImportError):
        seconds = -1
    if not 0 <= seconds <= LATEST:
        raise BadInput(f'"time" {text[:40]!r} is not a date; write it as 2026-03-02T09:15:00Z')
    return seconds


def read_time(value: object, day_first: bool | None = None) -> float | None:
    """Return a time that a program wrote, or None if it is bad, since the message is still worth keeping."""
    if isinstance(value, int | float) and 10**8 < value < LATEST:
        return float(value)
    try:
        return parse(value, day_first) or None if isinstance(value, str | int | float) else None
    except BadInput:
        return None


def is_local(value: object) -> bool:
    """Return whether a time names no zone, and so is another moment on another machine."""
    return isinstance(value, str) and not _STAMP.fullmatch(value.strip()) and not _ZONE.search(value)


def _moment(text: str, day_first: bool | None) -> datetime:
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        if len(text) > 100:
            raise
    from dateutil import parser

    text = _EAST_ASIAN.sub(r"\1-\2-\3 ", text)
    numeric = _NUMERIC_DATE.search(text)
    if numeric and day_first is None:
        first, second = int(numeric[1]), int(numeric[3])
        day_first = numeric[2] == "." or first > 12
        if not day_first and first != second <= 12:
            raise BadInput(
                f'"time" {text[:40]!r} could be two dates; write it as 2026-03-02, '
                "or give --date-order (in the dashboard: Dates)"
            )

    plain, offset = _NOISE.sub("", text), partial(_offset, text)

    def reading(filler: datetime) -> datetime:
        return parser.parse(plain, dayfirst=bool(numeric and day_first), default=filler, tzinfos=offset)

    moment = reading(_FILLERS[0])
    # What the text does not give comes from the filler.
    if (moment.year == 2000 or 1 in (moment.month, moment.day)) and moment != reading(_FILLERS[1]):
        raise ValueError("a part of the date is missing")
    return moment


def _offset(text: str, name: str | None, given: int | None) -> int | None:
    """Return a zone's offset, or None for local time, which dateutil would assume for an unknown zone."""
    if given is not None or not name:
        return given
    if name in _HOURS:
        return _HOURS[name] * 3600
    if name in time.tzname:
        return None
    how = f"write {name} as an offset, such as +01:00"
    raise BadInput(f'"time" {text[:40]!r} is not a date in a known zone; {how}')
