"""Finds the periods that a request names.

Each word is first put into a small common vocabulary by the languages' tables, so one set of forms reads all.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache

from ..base import cues
from ..store.terms import every_word, fold

_WORD = re.compile(r"(?<![\w/.-])\d{4}-\d\d(?:-\d\d)?(?![\w/-])|\w+(?:[./]\w+|-\d+)*")
_NUMBER = re.compile(r"([0-9][0-9-]*)(?:st|nd|rd|th|er)?")
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_NEAR = {"ereyesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "overmorrow": 2}
# As in "since the start of May".
_SINCE = re.compile(r"\bsince (?:the )?(?:_ )?$")
_UP_TO = re.compile(r"\b(until|to) (?:the )?$")
_BETWEEN = re.compile(r"(between (?:\S+ ){1,5}?)and ")
# Every form has one of these.
_MAY_BE_DATE = r"[MW]\d|\d{4}|day|week|month|year|night|morrow"
_MOST_PERIODS = 12

_Parts = dict[str, str]


@dataclass(frozen=True, slots=True)
class Period:
    """A run of days, from `first` to `last` inclusive."""

    first: date
    last: date

    @classmethod
    def of(cls, unit: str, day: date) -> "Period":
        """Return the day, week, weekend, month or year in which a day lies. Weeks start on Monday."""
        monday = day - timedelta(day.weekday())
        match unit:
            case "week" | "weekend":
                return cls(monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6))
            case "month":
                return cls(
                    day.replace(day=1), (day.replace(day=28) + timedelta(4)).replace(day=1) - timedelta(1)
                )
            case "year":
                return cls(date(day.year, 1, 1), date(day.year, 12, 31))
        return cls(day, day)

    @property
    def times(self) -> tuple[float, float]:
        """Return its start and its end as timestamps, in the machine's time zone."""
        start, end = (
            datetime.combine(day, time()).timestamp() for day in (self.first, self.last + timedelta(1))
        )
        return start, end


def periods(text: str, today: date) -> tuple[tuple[Period, ...], str]:
    """Return the periods that a text names, and the text without their words.

    A weekday, or a date without its year, gives two periods: the last such, and the next.
    """
    words = list(_WORD.finditer(text))
    plain = "".join(f"{_vocabulary().get(fold(word[0]), _number(word[0]))} " for word in words)
    plain, spots = _BETWEEN.sub(r"\1to ", plain), []
    for pattern, read in _FORMS if re.search(_MAY_BE_DATE, plain) else ():
        for match in re.finditer(rf"(?<!\S){pattern} ", plain):
            with suppress(ValueError, OverflowError):
                named = read({name: part for name, part in match.groupdict().items() if part}, today)
                spots.append((*match.span(), named))
                first = plain.count(" ", 0, match.start())
                start, end = words[first].start(), words[first + match[0].count(" ") - 1].end()
                text = text[:start] + " " * (end - start) + text[end:]
                plain = plain[: match.start()] + re.sub(r"\S", "_", match[0]) + plain[match.end() :]
    found = dict.fromkeys(_joined(plain, sorted(spots), today))
    return tuple(each for each in found if 1970 < each.first.year < 2100)[:_MOST_PERIODS], text


def _joined(plain: str, spots: list[tuple[int, int, list[Period]]], today: date) -> list[Period]:
    """Return the periods at these places, as far as "since", "until" and "to" stretch them."""
    found: dict[int, list[Period]] = {}
    for start, end, named in spots:
        joint = _UP_TO.search(plain, 0, start)
        if joint and (firsts := found.pop(joint.start(), [])):
            ends = ([each.last for each in named if each.last >= one.first] for one in firsts)
            found[end] = [
                Period(one.first, at[0]) for one, at in zip(firsts, ends, strict=True) if at
            ] or named
        elif joint and joint[1] == "until":
            found[end] = [Period(min(today, each.first), each.last) for each in named]
        else:
            found[end] = [Period(named[0].first, today)] if _SINCE.search(plain, 0, start) else named
    return [each for named in found.values() for each in named]


def is_named(day: str, text: str) -> bool:
    """Return whether a text has the number of an ISO day, with its year or the name of its month."""
    months = (_vocabulary().get(word) for word in every_word(text))
    return bool(re.search(rf"\b0?{int(day[-2:])}(?!\d)", text)) and (
        day[:4] in text or f"M{int(day[5:7])}" in months
    )


@cache
def _vocabulary() -> dict[str, str]:
    # After "guten" and "la", the word for tomorrow means the morning.
    found = dict.fromkeys(("the", "el", "la", "guten"), "the")
    found |= {"before": "before", "after": "after", "que": "that"}
    for table in reversed(cues.tables("dates")):
        for name, words in table.items():
            mark = {"months": "M", "weekdays": "W", "numbers": "N"}.get(name)
            for number, spellings in enumerate(fold(words).split(), 1):
                found |= dict.fromkeys(spellings.split("/"), f"{mark}{number}" if mark else name)
    return found


def _number(word: str) -> str:
    """Return a number or an ISO date without its ordinal ending, and a blank for any other word."""
    return found[1] if (found := _NUMBER.fullmatch(word)) else "_"


def _calendar(parts: _Parts, today: date) -> list[Period]:
    unit = "day" if "day" in parts else "month" if "month" in parts else "year"
    month, day = int(parts.get("month", 1)), int(parts.get("day", 1))
    if "year" in parts or "of" in parts or parts.get("which") == "this":
        year = today.year + {"last": -1, "next": 1}.get(parts.get("of", ""), 0)
        return [Period.of(unit, date(int(parts.get("year", year)), month, day))]
    every = []
    for year in range(today.year - 4, today.year + 5):
        with suppress(ValueError):
            every.append(Period.of(unit, date(year, month, day)))
    return _nearest(every, parts.get("which", ""), today)


def _days(parts: _Parts, today: date) -> list[Period]:
    """Return a run of days that names its month once, as in "1 to 15 June"."""
    if (first := int(parts["first"])) >= int(parts["day"]):
        raise ValueError("no run of days")
    return [Period(each.first.replace(day=first), each.last) for each in _calendar(parts, today)]


def _weekday(parts: _Parts, today: date) -> list[Period]:
    day = today + timedelta(int(parts["day"]) - 1 - today.weekday())
    which = parts.get("which") or parts.get("after", "")
    if "week" in parts:
        return [Period.of("day", day + timedelta({"last": -7, "next": 7}.get(parts["week"], 0)))]
    return _nearest([Period.of("day", day + timedelta(7 * weeks)) for weeks in (-1, 0, 1)], which, today)


def _nearest(every: list[Period], which: str, today: date) -> list[Period]:
    before = [each for each in every if each.last < today][-1:]
    after = [each for each in every if each.first > today][:1]
    now = [each for each in every if each.first <= today <= each.last]
    if not (found := {"last": before, "next": after, "this": now or after}.get(which, now or before + after)):
        raise ValueError("no such day")
    return found


def _relative(parts: _Parts, today: date) -> list[Period]:
    unit = parts["unit"]
    present = Period.of("week" if unit == "weekend" else unit, today)
    days = {"last": present.first - timedelta(1), "next": present.last + timedelta(1)}
    return [Period.of(unit, days.get(parts["which"], today))]


def _counted(parts: _Parts, today: date) -> list[Period]:
    length = timedelta(int(parts["count"]) * _DAYS_IN[parts["unit"]])
    # "Two weeks ago" is as vague as its unit.
    margin = timedelta(_DAYS_IN[parts["unit"]] // 2)
    spans = {"last": (today - length, today), "next": (today, today + length + margin / 3)}
    return [Period(*spans.get(parts["which"], (today - length - margin, today - length + margin)))]


def _near(parts: _Parts, today: date) -> list[Period]:
    return [Period.of("day", today + timedelta(_NEAR[parts["day"]] * (2 if "beyond" in parts else 1)))]


_MONTH, _DAY, _YEAR = r"M(?P<month>\d+)", r"(?P<day>[0-3]?\d)", r"(?P<year>(?:19|20)\d\d)"
_WHICH, _UNIT = "(?P<which>last|this|next)", "(?P<unit>weekend|week|month|year)"
_COUNT = r"(?:N1 )?N?(?P<count>\d{1,3}) (?:in )?(?P<unit>day|week|month|year)"
_OF_YEAR = rf"(?:in )?(?:{_YEAR}|(?P<of>last|this|next) year)"
_AFTER = r"(?<=since )|(?<=until )|(?<=M\d to )|(?<=M\d\d to )"
_FIRST = r"(?P<first>[0-3]?\d)(?:-| (?:to|until) (?:the )?)"
_FORMS: list[tuple[str, Callable[[_Parts, date], list[Period]]]] = [
    (rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _calendar),
    (rf"(?<!M\d )(?<!M\d\d ){_FIRST}{_DAY} (?:in )?{_MONTH}(?: {_OF_YEAR})?", _days),
    (rf"{_MONTH} {_FIRST}{_DAY}(?! (?:in )?M)(?: {_OF_YEAR})?", _days),
    (rf"(?:W\d )?{_DAY} (?:in )?{_MONTH}(?: {_OF_YEAR})?", _calendar),
    (rf"(?:W\d )?{_MONTH} {_DAY}(?: {_OF_YEAR})?", _calendar),
    (rf"{_MONTH} {_OF_YEAR}", _calendar),
    # On their own, "may" and "march" are verbs, and 2048 is a number.
    (
        rf"(?:(?P<which>last|next|this(?! M5))|in|{_AFTER}|(?<=since _ )|(?!M[35] )) ?{_MONTH}",
        _calendar,
    ),
    (rf"(?:in |{_AFTER}){_YEAR}", _calendar),
    (rf"{_COUNT} (?P<which>ago|(?:last|next)(?! week| month| year| [MW]))", _counted),
    (rf"(?P<which>ago|last|next) {_COUNT}", _counted),
    (r"W(?P<day>\d) (?:in )?(?P<week>last|this|next) week", _weekday),
    (rf"(?:{_WHICH} )?W(?P<day>\d)(?: (?:that )?(?P<after>last|next)(?! week| month))?", _weekday),
    ("last night", lambda _, today: _near({"day": "yesterday"}, today)),
    (rf"{_WHICH} {_UNIT}", _relative),
    (rf"{_UNIT} (?:that )?(?P<which>last|next)", _relative),
    (rf"(?:(?P<beyond>day before|day after) )?(?<!the )(?P<day>{'|'.join(_NEAR)})", _near),
]
