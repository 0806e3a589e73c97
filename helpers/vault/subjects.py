"""Parses and prints a subject's page, which lists its notes. Nothing here touches a file.

Under each note stands a line with its key and revision, so each is merged as if it were a page of its own.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, unquote

from ..base.model import NOTE, RULE, Row
from ..base.text import day, digest
from ..notes.about import author_of, subject_of
from ..notes.note import TYPES, Note
from . import front_matter, pages
from .escaping import escape
from .front_matter import Page, as_written

FOLDER = "Subjects"
_HEADINGS = {"identity": "## Identity", RULE: "## Rules"} | {
    name: f"## {name.capitalize()}s" for name in TYPES if name != "identity"
}
_TYPE_UNDER = {heading: name for name, heading in _HEADINGS.items()}
_HISTORY, _OWN = "## History", "## Your own lines"
# A note's text cannot hold this, as its < is escaped.
_MARK = re.compile(r"(?<!\\)<!-- hm (?:(\S+) (\S+) )?-->")
_BULLET = re.compile(r"[-*+](?:\s|$)")
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(?:com|lpt)\d")


@dataclass(frozen=True)
class Line:
    """One note as it stands on a subject's page."""

    key: str
    #: Its text, with its revision and the type of its heading.
    page: Page
    raw: str

    @cached_property
    def is_edited(self) -> bool:
        return bool(pages.edits_in(self.page, NOTE))


@dataclass(slots=True)
class Parsed:
    """A subject's page, split into its front matter, its notes and the user's own lines."""

    front: str = ""
    lines: list[Line] = field(default_factory=list)
    #: Whatever else the user has typed. Memory keeps it on the page, and does not read it.
    own: list[str] = field(default_factory=list)


def id_of(subject: str) -> str:
    return digest(subject.casefold(), length=12)


def name_of(subject: str) -> str:
    name = pages.file_name(subject, 60) or "Untitled"
    return f"{name} (subject)" if _WINDOWS_DEVICE.fullmatch(name) else name


def parse(text: str) -> Parsed:
    front, body = front_matter.split(text)
    parsed, heading, items = Parsed(front), "", list[str]()
    for at, line in enumerate(body.strip().split("\n")):
        mark = _MARK.search(line)
        if mark and mark[1]:
            properties = {"revision": mark[2], "type": _TYPE_UNDER.get(heading, "")}
            typed = {item: Page(properties, item[2:].replace("\n  ", "\n").strip()) for item in items or [""]}
            # Enter at the end of a note's words starts a new item above its mark, which is no edit.
            unchanged = (item for item, page in typed.items() if pages.TEXT not in pages.edits_in(page, NOTE))
            item = next(unchanged, items[-1]) if items[1:] else next(iter(typed))
            parsed.lines.append(Line(unquote(mark[1]), typed[item], f"{item}\n{line}".lstrip("\n")))
            parsed.own += [other for other in items if other != item]
            items = []
        elif _BULLET.match(line):
            items.append(line)
        elif items and not line.startswith("#"):
            items[-1] += f"\n{line}"
        else:
            heading = line.strip() if line.startswith("#") else heading
            is_ours = (
                mark or line.strip() in (*_TYPE_UNDER, _HISTORY, _OWN) or (not at and line.startswith("# "))
            )
            parsed.own += [*items, *([] if is_ours else [line])]
            items = []
    parsed.own += items
    return parsed


def text_of(
    marker: str, rows: Sequence[Row], old: Parsed, kept: Mapping[str, str], links: Mapping[str, str]
) -> str:
    """Return a page's text, or an empty one if nothing is left of it.

    `kept` has the lines that stay as they were typed, by key, and `links` the other subjects' paths, by name.
    """
    sections = defaultdict(list)
    for row in sorted(rows, key=lambda row: (-row.entry.time, row.entry.key)):
        heading = _HISTORY if row.archived else _HEADINGS[Note.of(row.entry).type]
        sections[heading].append(kept.get(row.entry.key) or _line(row, links))
    keys = {row.entry.key for row in rows}
    own = "\n".join([*old.own, *(raw for key, raw in kept.items() if key not in keys)]).strip("\n")
    sections[_OWN] = [own] if own.strip() else []
    parts = [
        f"{name}\n\n" + "\n".join(sections[name]) for name in (*_TYPE_UNDER, _HISTORY, _OWN) if sections[name]
    ]
    if rows:
        names = dict.fromkeys(name for row in rows if not row.archived for name in Note.of(row.entry).names)
        also = [f"Also called {pages.line(', '.join(names))} <!-- hm -->"] if names else []
        parts = [f"# {pages.line(subject_of(rows[0].entry))}", *also, *parts]
    front = f'---\n{pages.SUBJECT}: "{marker}"\ntags:\n- honcho-memory\n- honcho-memory/subject\n---\n'
    front = old.front if pages.marker(old.front)[0] == pages.SUBJECT else front
    return f"{front}\n" + "\n\n".join(parts) + "\n" if parts else ""


def _line(row: Row, links: Mapping[str, str]) -> str:
    note = row.entry
    marks = [day(note.time), author_of(note), note.scope.project and f"project {note.scope.project}"]
    named = (name for name in links if name in note.text and re.search(rf"\b{re.escape(name)}\b", note.text))
    about = [pages.line(", ".join(filter(None, marks))), *(pages.link(name, links[name]) for name in named)]
    mark = f"<!-- hm {quote(note.key, safe=':@/')} {pages.revision_of(row)} -->"
    text = escape(as_written(note.text).strip()).replace("\n", "\n  ")
    return f"- {text}\n  ({' · '.join(about)}) {mark}"
