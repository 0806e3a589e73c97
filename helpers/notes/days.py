"""Works out a note's two ISO dates: the day that it is about, and the last day on which it holds."""

import re
from contextlib import suppress
from datetime import date, timedelta

from ..base.patterns import lazy
from ..base.text import day

ON, UNTIL = BOTH = "on", "until"

_WEEKDAY = (
    "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
    "|montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag"
)
_MONTH = (
    "january|february|march|april|may|june|july|august|september|october|november|december"
    "|januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember"
)
_AHEAD = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "the day after tomorrow": 2}
_AHEAD |= {"gestern": -1, "heute": 0, "morgen": 1, "übermorgen": 2}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "einer": 1, "zwei": 2, "drei": 3}
_GERMAN = lazy(r"(?i)bis|gestern|heute|morgen|tag\b|tagen|woch")
_DAY = lazy(
    rf"""(?<![\w./`"'-]) (?P<since>(?:from|starting|beginning|as\ of|since|ab|seit)\ )?
    (?P<until>(?<!day\ )(?<!tag\ )(?:until|till|through|bis(?:\ zum)?)\ )? (?:
        (?<!guten\ )(?<!jeden\ )(?<!heute\ )(?<!am\ )(?P<near>{"|".join(map(re.escape, _AHEAD))})
      | (?:(?:on\ |am\ )?(?P<before>{_WEEKDAY})\ )? (?P<week>this|next|dieser?|nächster?)\ (?:week|woche)
        (?:\ (?:on\ |am\ )?(?P<after>{_WEEKDAY}))?
      | (?(until)(?:next\ |this\ )?|(?P<which>on|this|next|am|diesen|nächsten)\ )(?P<weekday>{_WEEKDAY})
        (?!,?\ (?:the\ )?\d+(?:st|nd|rd|th|\.|-|\ (?:{_MONTH}))|,?\ (?:{_MONTH}))
      | in\ (?P<count>\d\d?|{"|".join(_COUNTS)})\ (?P<unit>days?|weeks?|tagen|wochen?)
      | (?(until)|(?:on|am)\ )(?P<iso>\d{{4}}-\d\d-\d\d)
      | (?(until)(?:(?P<day>\d\d?)(?:st|nd|rd|th|\.)?\ (?P<month>{_MONTH})
          |(?P<month_first>{_MONTH})\ (?P<day_last>\d\d?)(?:st|nd|rd|th)?)(?:,?\ (?P<year>20\d\d))?|(?!))
    )(?![\w(/`"-])""",
    re.IGNORECASE | re.VERBOSE,
)
# Beside one of these, a weekday or a length of time is a habit or lies in the past.
_NOT_AHEAD = lazy(
    r"(?i)\b(?:every|each|always|usually|weekly|was|were|had|did|went|met|\w{3,}ed|immer|jeden|war|hatte)\b"
)
_EVENT = lazy(r"(?i)\b(?:is|are|am|have|will|ist|sind|bin|habe?|haben)\b|'(?:m|s|re|ve|ll)\b")


def absolute(text: str, time: float, *, is_rule: bool = False) -> tuple[str, dict[str, object]]:
    """Return the text with a date for each relative day, and its `on` and `until` for a note's data."""
    today = date.fromisoformat(day(time))
    found: dict[str, object] = {}
    starts: list[str] = []
    is_habit = is_rule or _NOT_AHEAD.search(text) or not _EVENT.search(text)

    def dated(match: re.Match[str]) -> str:
        is_vague = match["count"] or (match["which"] or "").lower() in ("on", "am")
        is_name = match["near"] and match.start("near") and match["near"][0].isupper()
        if is_name or (is_vague and is_habit) or not (span := _span(match, today)):
            return match[0]
        first, last = map(date.isoformat, span)
        if match["since"]:
            # What begins on a day is not over after it.
            starts.append(first)
            return match["since"] + first
        if not match["until"]:
            found.setdefault(ON, first)
        if match["until"] or first != last or (is_rule and span[1] >= today):
            found[UNTIL] = max(last, str(found.get(UNTIL, "")))
        on, since, to = ("am", "vom", "bis") if _GERMAN.search(match[0]) else ("on", "from", "to")
        if match["until"]:
            return f"{match['until']}{last}"
        return f"{on} {first}" if first == last else f"{since} {first} {to} {last}"

    text = _DAY.sub(dated, text)
    return text, {ON: starts[0], **found} if starts and UNTIL in found else found


def without(text: str) -> str:
    """Return the text without the days that it names."""
    return _DAY.sub("", text)


def _span(match: re.Match[str], today: date) -> tuple[date, date] | None:
    part = {name: value.lower() for name, value in match.groupdict().items() if value}
    if "week" in part:
        monday = today + timedelta(7 * part["week"].startswith("n") - today.weekday())
        if weekday := part.get("before") or part.get("after"):
            found = monday + timedelta(_WEEKDAY.split("|").index(weekday) % 7)
            return found, found
        return max(monday, today), monday + timedelta(6)
    with suppress(ValueError, LookupError):
        found = _day(part, today)
        return found, found
    return None


def _day(part: dict[str, str], today: date) -> date:
    if "near" in part:
        return today + timedelta(_AHEAD[part["near"]])
    if "weekday" in part:
        ahead = (_WEEKDAY.split("|").index(part["weekday"]) - today.weekday()) % 7
        return today + timedelta(ahead or 7 * (part.get("which") not in ("this", "diesen")))
    if "count" in part:
        count = _COUNTS.get(part["count"]) or int(part["count"])
        return today + timedelta(count * (7 if part["unit"].startswith("w") else 1))
    if "iso" in part:
        return date.fromisoformat(part["iso"])
    month = _MONTH.split("|").index(part.get("month") or part["month_first"]) % 12 + 1
    number = int(part.get("day") or part["day_last"])
    return date(
        int(part.get("year") or today.year + ((month, number) < (today.month, today.day))), month, number
    )
