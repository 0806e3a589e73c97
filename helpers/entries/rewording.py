"""Makes a note's value, unit, days, labels and cues follow its corrected words."""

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
_UNIT = re.compile(r"(?<=\d) ?([^\W\d]+|[€$£])")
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
    value, lost = _value(old, new), set(every_word(old.text)) - set(every_word(new.text))
    changed |= {"value": value, "unit": None if value is None else _unit(old, new)}
    # Any cue may translate a word that has gone, unless that is a date.
    has_cues = lost.isdisjoint(every_word(_undated(old.text)))
    for name in ("labels", CUES):
        listed = map(to_text, to_list(new.data.get(name)) if has_cues or name != CUES else ())
        changed[name] = [each for each in listed if lost.isdisjoint(every_word(each))] or None
    return replace(
        new, data={name: each for name, each in {**new.data, **changed}.items() if each is not None}
    )


def figures(text: str) -> set[float]:
    """Return the numbers in a text, whichever marks they have for thousands and fractions."""
    return {float(each.replace(",", ".")) for each in _FIGURE.findall(_THOUSANDS.sub("", text))}


def _value(old: Entry, new: Entry) -> object:
    before, after = (figures(_undated(each.text)) for each in (old, new))
    if not any(new.data.get("value") == lost for lost in before - after):
        return new.data.get("value")
    return fresh.pop() if len(fresh := after - before) == 1 else None


def _unit(old: Entry, new: Entry) -> object:
    before, after = (set(_UNIT.findall(each.text)) for each in (old, new))
    unit, fresh = get_text(new, "unit"), after - before
    return fresh.pop() if unit in before - after and len(fresh) == 1 else unit or None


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
