"""Makes a note's value, days and cues follow its corrected words."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache

from ..base import cues
from ..base.coerce import to_list, to_text
from ..base.data import get_text
from ..base.model import Entry
from ..store.terms import every_word, fold

CUES = "cues"
_THOUSANDS = re.compile(r"(?<=\d)[.,](?=\d{3}\b)")
_FIGURE = re.compile(r"\d{1,12}(?:[.,]\d\d?(?!\d))?")
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?", r"(?:,? (?:de )?(?P<year>\d{4}))?"
_DATES = (
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    rf"{_DAY} (?:of |de )?(?P<month>MONTH){_YEAR}",
    rf"(?P<month>MONTH) {_DAY}{_YEAR}",
)


def with_new_fields(old: Entry, new: Entry) -> Entry:
    """Return the reworded note. A field whose words have changed and cannot be read is left out."""
    changed: dict[str, object] = {name: _day(old, new, name) for name in ("on", "until")}
    changed |= {"value": _value(old, new), CUES: _cues(old, new)}
    return replace(
        new, data={name: each for name, each in {**new.data, **changed}.items() if each is not None}
    )


def _value(old: Entry, new: Entry) -> object:
    before, after = (
        {float(each.replace(",", ".")) for each in _FIGURE.findall(_THOUSANDS.sub("", _undated(e.text)))}
        for e in (old, new)
    )
    if not any(new.data.get("value") == lost for lost in before - after):
        return new.data.get("value")
    return fresh.pop() if len(fresh := after - before) == 1 else None


def _cues(old: Entry, new: Entry) -> list[str] | None:
    """Keep the cues only if no word but a date has gone, as any of them may translate such a word."""
    if set(every_word(_undated(old.text))) - set(every_word(new.text)):
        return None
    lost = set(every_word(old.text)) - set(every_word(new.text))
    return [
        cue for cue in map(to_text, to_list(new.data.get(CUES))) if lost.isdisjoint(every_word(cue))
    ] or None


def _day(old: Entry, new: Entry, name: str) -> str | None:
    try:
        held = date.fromisoformat(get_text(new, name))
    except ValueError:
        return None
    before, after = _days(old.text, held), _days(new.text, held)
    if get_text(old, name) != get_text(new, name) or held in after:
        return held.isoformat()
    lost = [each for each in before if each not in after]
    fresh = [each for each in after if each not in before]
    if held in lost:
        return fresh[lost.index(held)].isoformat() if len(fresh) == len(lost) else None
    if not before and len(fresh) == 1:
        return fresh[0].isoformat()
    # In a form that is not read here, the day stands while its number keeps its neighbours.
    one, two = (" ".join(every_word(each.text)) for each in (old, new))
    found = re.search(rf"(?:\S+ )?(?<!\d)0?{held.day}(?!\d)\S*(?: \S+)?", one)
    return held.isoformat() if not found or f" {found[0]} " in f" {two} " else None


def _days(text: str, near: date) -> list[date]:
    """Return the days that a text names, in its order. One without a year is the nearest to `near`."""
    found = {}
    for match in (match for form in _forms() for match in form.finditer(fold(text))):
        month = _months().get(match["month"]) or int(match["month"])
        with suppress(ValueError):
            year = int(match["year"] or near.year + round((near.month - month) / 12))
            found[match.start("day")] = date(year, month, int(match["day"]))
    return list(dict.fromkeys(found[at] for at in sorted(found)))


def _undated(text: str) -> str:
    text = fold(text)
    for form in _forms():
        text = form.sub(" ", text)
    return text


@cache
def _months() -> dict[str, int]:
    lists = (fold(table.get("months", "")).split() for table in cues.tables("dates"))
    return {name: at for months in lists for at, names in enumerate(months, 1) for name in names.split("/")}


@cache
def _forms() -> list[re.Pattern[str]]:
    return [re.compile(rf"\b{form.replace('MONTH', '|'.join(_months()))}\b(?!:\d)") for form in _DATES]
