"""Turns an entry into a page, and finds what was edited in a page. Nothing here touches a file.

A page's `revision` is a digest of each thing that can be edited, as it stood when the page was written.
So the page itself tells which side has changed since, even one saved from an editor left open for days.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

from ..base import kinds
from ..base.data import get_number, get_text
from ..base.errors import BadInput
from ..base.handoff import CLOSED_STATUSES, OPEN_STATUSES, PHASES
from ..base.model import CHAT_NOTE, HANDOFF, LESSON, NOTE, Entry, Row
from ..base.step import origin
from ..base.text import clip, day, digest, one_line
from ..notes.notes import TYPES
from ..store.terms import every_word
from ..work.lesson_rating import CATEGORIES
from . import front_matter
from .escaping import escape, unescape
from .front_matter import Page, Plain, as_written

#: The property that makes a page ours: it holds the entry's key.
KEY = "honcho_memory"
#: The same, on the copy that is kept of a conflicting edit.
CONFLICT = "honcho_memory_conflict"
INDEX = "honcho_memory_index"
SUBJECT = "honcho_memory_subject"
TEXT = "text"
KINDS = kinds.where(lambda kind: kind.folder)
_TAG = "honcho-memory"
#: The first letter of a revision. In a page from before 0.3.0 it is _RAW, and the text is not escaped.
_ESCAPED, _RAW = "t", "r"
_SWITCH = ("false", "true")
#: The properties that can be edited, with their values.
_CHOICES: dict[str, dict[str, tuple[str, ...]]] = {
    NOTE: {"type": TYPES},
    LESSON: {"category": CATEGORIES, "pinned": _SWITCH},
    HANDOFF: {"status": OPEN_STATUSES + CLOSED_STATUSES, "phase": PHASES},
}
_OPTIONAL = ("project", "chat", "archived", "lesson", "uses", "origin")
_SPELLINGS = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}
_MARKER = re.compile(
    rf"""(?im)^[ \t]*["']?({KEY}|{CONFLICT}|{INDEX}|{SUBJECT})["']?[ \t]*:[ \t]*["']?([^\s"']+)"""
)


def marker(text: str) -> tuple[str, str]:
    """Return the name and value of the property that marks a page as ours, even from broken YAML."""
    found = _MARKER.search(front_matter.raw(text))
    return (found[1].lower(), unquote(found[2])) if found else ("", "")


def text_of(page: Page) -> str:
    """Return the entry's text as the page has it."""
    return page.body if page.word("revision").startswith(_RAW) else unescape(page.body)


def values_of(row: Row) -> dict[str, str]:
    """Return the values that can be edited, as the store has them."""
    entry, values = row.entry, {TEXT: row.entry.text}
    for name, choices in _CHOICES.get(entry.kind, {}).items():
        if choices is _SWITCH:
            values[name] = _SWITCH[entry.data.get(name) is True]
        elif name == "status":
            values[name] = get_text(entry, name, CLOSED_STATUSES if row.archived else OPEN_STATUSES)
        else:
            values[name] = get_text(entry, name, choices)
    return values


def edits_in(page: Page, kind: str) -> dict[str, str]:
    """Return the values that changed since the page was written. A removed or emptied one is no edit."""
    values = {TEXT: text_of(page)} if page.body else {}
    for name, choices in _CHOICES.get(kind, {}).items():
        if value := page.word(name):
            values[name] = _SPELLINGS.get(value, value)
            if values[name] not in choices:
                raise BadInput(f"its {name} must be one of {', '.join(choices)}")
    base = base_of(page, kind)
    return {name: value for name, value in values.items() if stamp(value) != base.get(name)}


def base_of(page: Page, kind: str) -> dict[str, str]:
    """Return the stamps of the values that the page was written with."""
    stamps = page.word("revision")[1:].split("-")
    return dict(zip([TEXT, *_CHOICES.get(kind, {})], stamps, strict=False))


def revision_of(row: Row) -> str:
    return _ESCAPED + "-".join(map(stamp, values_of(row).values()))


def stamp(value: str) -> str:
    """Return a digest that ignores spacing, line ends and the form of accents, which editors change."""
    lines = (one_line(each) for each in unicodedata.normalize("NFC", as_written(value)).splitlines())
    return digest(*filter(None, lines), length=8)


def page_of(row: Row, old: Page | None = None) -> Page:
    """Return the entry's page, with the properties and tags that the user has added to `old`."""
    entry, values = row.entry, values_of(row)
    scope = entry.scope
    properties: dict[str, object] = {KEY: quote(entry.key, safe=":@/"), "kind": entry.kind}
    if entry.kind == LESSON:
        properties |= {"lesson": line(get_text(entry, "id")), "uses": Plain(int(get_number(entry, "uses")))}
    if entry.kind == NOTE:
        properties["author"] = Plain(line(entry.author))
    properties |= {name: Plain(values[name]) for name in _CHOICES.get(entry.kind, {})}
    optional = {
        "origin": entry.drawn and line(origin(entry, short=True)),
        "error": entry.kind == LESSON and line(get_text(entry, "error")),
        "project": line(scope.project),
        "chat": line(scope.chat),
        "archived": row.archived and Plain("true"),
    }
    properties |= {name: value for name, value in optional.items() if value}
    properties["date"] = Plain(day(entry.time))
    before = old.properties if old else {}
    theirs = [tag for tag in front_matter.items(before.get("tags")) if tag.partition("/")[0] != _TAG]
    properties["tags"] = [*_our_tags(row), *theirs]
    properties["revision"] = revision_of(row)
    ours = {*properties, *_OPTIONAL}
    properties |= {name: value for name, value in before.items() if name.strip().lower() not in ours}
    text = text_of(old) if old and stamp(text_of(old)) == stamp(entry.text) else as_written(entry.text)
    return Page(properties, escape(text.strip()))


def conflict_page(key: str, edits: Mapping[str, str]) -> Page:
    """Return the page that keeps edits which memory could not take."""
    others = {name: value for name, value in edits.items() if name != TEXT}
    properties = {CONFLICT: quote(key, safe=":@/"), **others, "tags": [f"{_TAG}/conflict"]}
    return escaped(Page(properties, edits.get(TEXT, "")))


def escaped(conflict: Page) -> Page:
    """Return a conflict page with its text escaped. One that has a revision already is."""
    if conflict.word("revision"):
        return conflict
    return Page({**conflict.properties, "revision": _ESCAPED}, escape(conflict.body))


def index_page(pages: Iterable[tuple[Row, str]], first: Mapping[str, list[str]]) -> str:
    """Return the text of the index: the `first` sections, then the pages, each given with its path."""
    sections = dict(first)
    archived: list[str] = []
    for row, path in sorted(
        pages, key=lambda page: (KINDS.index(page[0].entry.kind), -page[0].entry.time, page[1])
    ):
        project = row.entry.scope.project
        listed = link(title_of(row.entry), path) + (f" ({line(project)})" if project else "")
        (archived if row.archived else sections.setdefault(folder_of(row.entry), [])).append(listed)
    sections["Archived"] = archived
    parts = ["# Honcho Memory", "This page is written anew at each change. Edit the pages that it links to."]
    parts += [f"## {name}\n\n- " + "\n- ".join(lines) for name, lines in sections.items() if lines]
    return str(Page({INDEX: Plain("true"), "tags": [_TAG]}, "\n\n".join(parts)))


def title_of(entry: Entry) -> str:
    first = next(iter(entry.text.strip().splitlines()), "")
    if entry.kind == CHAT_NOTE:
        return clip(f"{day(entry.time)} {first.lstrip('# ')}", 80)
    return clip(f"{get_text(entry, 'id')} {first}" if entry.kind == LESSON else first, 80)


def folder_of(entry: Entry) -> str:
    return kinds.of(entry.kind).folder


def name_of(entry: Entry) -> str:
    """Return a file name without its ending that is valid on every system and as a link in Obsidian."""
    return f"{file_name(title_of(entry), 60) or 'Untitled'} {suffix_of(entry.key)}"


def is_outdated_name(name: str, old_text: str, entry: Entry) -> bool:
    """Return whether a file name that the plugin chose holds words that the entry has lost."""
    lost = set(every_word(old_text)) - set(every_word(entry.text))
    return suffix_of(entry.key) in name and not lost.isdisjoint(every_word(name))


def suffix_of(key: str) -> str:
    return f"({digest(key, length=8)})"


def file_name(text: str, length: int) -> str:
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "-_,'" else " " for c in text[:length])
    # Most file systems count a name in bytes.
    return one_line(kept.encode()[:150].decode(errors="ignore")).lstrip("-")


def line(text: str) -> str:
    return escape(one_line(text))


def link(title: str, path: str) -> str:
    return f"[{line(title)}]({quote(path, errors='surrogateescape')})"


def _our_tags(row: Row) -> list[str]:
    entry = row.entry
    names = [entry.kind, *(["archived"] if row.archived else [])]
    tags = [_TAG, *(f"{_TAG}/{name}" for name in names)]
    project = re.sub(r"[^\w-]+", "-", entry.scope.project).strip("-")
    return [*tags, f"{_TAG}/project/{project}"] if project else tags
