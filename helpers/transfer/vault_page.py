"""An entry as a Markdown page with YAML front matter, and back. Everything here is pure.

A page's `revision` is a digest of each thing that can be edited, as it stood when the page was written.
So the page itself tells which side has changed since, even one saved from an editor left open for days.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

import yaml

from ..errors import BadInput
from ..knowledge.notes import TYPES
from ..model import HANDOFF, LESSON, NOTE, Entry
from ..text import clip, digest, one_line, storable
from ..work.handoff import CLOSED_STATUSES, OPEN_STATUSES, PHASES
from ..work.lesson import CATEGORIES
from ..work.rows import Row, number, word

#: The property that makes a page ours: it holds the entry's key.
KEY = "honcho_memory"
#: The same, on the copy that is kept of a conflicting edit.
CONFLICT = "honcho_memory_conflict"
INDEX = "honcho_memory_index"
TEXT = "text"

_TAG = "honcho-memory"
_SWITCH = ("false", "true")
#: The properties that can be edited, with their values.
_CHOICES: dict[str, dict[str, tuple[str, ...]]] = {
    NOTE: {"type": TYPES},
    LESSON: {"category": CATEGORIES, "pinned": _SWITCH},
    HANDOFF: {"status": OPEN_STATUSES + CLOSED_STATUSES, "phase": PHASES},
}
_SOMETIMES = ("project", "chat", "archived", "lesson", "uses")
_SPELLINGS = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_MARKER = re.compile(rf"""(?im)^[ \t]*["']?({KEY}|{CONFLICT}|{INDEX})["']?[ \t]*:[ \t]*["']?([^\s"']+)""")
_LONGEST_FRONT = 20_000
_DEEPEST_FRONT = 16


@dataclass(frozen=True, slots=True)
class Page:
    properties: Mapping[str, object]
    body: str

    def __str__(self) -> str:
        front = yaml.safe_dump(dict(self.properties), sort_keys=False, allow_unicode=True, width=10_000)
        return f"---\n{front}---\n\n{self.body}\n"


def as_written(text: str) -> str:
    return storable(text).lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def marker(text: str) -> tuple[str, str]:
    """Which of our properties the page has, and its value. It is found in broken YAML too."""
    front = _FRONT.match(text)
    found = _MARKER.search(front[1] if front else text[:2_000] if text.lstrip().startswith("---") else "")
    return (found[1].lower(), found[2]) if found else ("", "")


def parse(text: str) -> Page:
    front = _FRONT.match(text)
    if not front:
        if text.lstrip().startswith("---"):
            raise BadInput("its front matter has no closing ---")
        return Page({}, text.strip())
    try:
        if len(front[1]) > _LONGEST_FRONT or _is_tangled(front[1]):
            raise BadInput("its front matter is too long or too deeply nested, or uses aliases")
        properties = yaml.load(front[1], getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        raise BadInput(
            "its front matter is not YAML" + (f" (line {mark.line + 2})" if mark else "")
        ) from None
    if not isinstance(properties, dict):
        raise BadInput("its front matter is not a list of properties")
    return Page({str(name): value for name, value in properties.items()}, text[front.end() :].strip())


def values_of(row: Row) -> dict[str, str]:
    """What can be edited, as the store has it."""
    entry, values = row.entry, {TEXT: row.entry.text}
    for name, choices in _CHOICES.get(entry.kind, {}).items():
        if choices is _SWITCH:
            values[name] = _SWITCH[entry.data.get(name) is True]
        elif name == "status":
            values[name] = word(entry, name, CLOSED_STATUSES if row.archived else OPEN_STATUSES)
        else:
            values[name] = word(entry, name, choices)
    return values


def edits_in(page: Page, kind: str) -> dict[str, str]:
    """What the page holds that it was not written with. What was removed or emptied is no edit."""
    given = {name.strip().lower(): value for name, value in page.properties.items()}
    values = {TEXT: page.body} if page.body else {}
    for name, choices in _CHOICES.get(kind, {}).items():
        if value := "" if given.get(name) is None else str(given[name]).strip().lower():
            values[name] = _SPELLINGS.get(value, value)
            if values[name] not in choices:
                raise BadInput(f"its {name} must be one of {', '.join(choices)}")
    base = base_of(page, kind)
    return {name: value for name, value in values.items() if stamp(value) != base.get(name)}


def base_of(page: Page, kind: str) -> dict[str, str]:
    given = {name.strip().lower(): value for name, value in page.properties.items()}
    stamps = str(given.get("revision") or "").strip().lower().removeprefix("r").split("-")
    return dict(zip([TEXT, *_CHOICES.get(kind, {})], stamps, strict=False))


def stamp(value: str) -> str:
    """Editors change spacing, line ends and the spelling of accents without being asked."""
    lines = (one_line(line) for line in unicodedata.normalize("NFC", as_written(value)).splitlines())
    return digest(*filter(None, lines), length=8)


def page_of(row: Row, old: Page | None = None) -> Page:
    """Properties and tags that the user has added to `old` stay."""
    entry, values = row.entry, values_of(row)
    scope = entry.scope
    properties: dict[str, object] = {KEY: entry.key, "kind": entry.kind}
    if entry.kind == LESSON:
        properties |= {"lesson": word(entry, "id"), "uses": int(number(entry, "uses"))}
    for name, choices in _CHOICES.get(entry.kind, {}).items():
        properties[name] = values[name] == "true" if choices is _SWITCH else values[name]
    sometimes = {"project": scope.project, "chat": scope.chat, "archived": row.archived}
    properties |= {name: value for name, value in sometimes.items() if value}
    properties["date"] = datetime.fromtimestamp(entry.time, UTC).date()
    before = old.properties if old else {}
    theirs = [tag for tag in _tags(before.get("tags")) if tag.partition("/")[0] != _TAG]
    properties["tags"] = [*_our_tags(row), *theirs]
    properties["revision"] = "r" + "-".join(map(stamp, values.values()))
    ours = {*properties, *_SOMETIMES}
    properties |= {name: value for name, value in before.items() if name.strip().lower() not in ours}
    body = as_written(entry.text).strip()
    return Page(properties, old.body if old and stamp(old.body) == stamp(body) else body)


def conflict_page(key: str, edits: Mapping[str, str]) -> Page:
    others = {name: value for name, value in edits.items() if name != TEXT}
    return Page({CONFLICT: key, **others, "tags": [f"{_TAG}/conflict"]}, edits.get(TEXT, ""))


def index_page(pages: Iterable[tuple[Row, str]], conflicts: Iterable[str]) -> str:
    """`pages` come with their paths, relative to the index."""
    sections: dict[str, list[str]] = {
        "Conflicts": [_link(path.rpartition("/")[2], path) for path in conflicts]
    }
    archived: list[str] = []
    for row, path in sorted(pages, key=lambda page: (page[0].entry.kind, -page[0].entry.time, page[1])):
        project = row.entry.scope.project
        line = _link(title_of(row.entry), path) + (f" ({_plain(project)})" if project else "")
        (archived if row.archived else sections.setdefault(folder_of(row.entry), [])).append(line)
    parts = ["# Honcho Memory", "This page is written anew at each change. Edit the pages that it links to."]
    parts += [f"## {name}\n\n" + "\n".join(lines) for name, lines in sections.items() if lines]
    parts += ["## Archived\n\n" + "\n".join(archived)] if archived else []
    return str(Page({INDEX: True, "tags": [_TAG]}, "\n\n".join(parts)))


def title_of(entry: Entry) -> str:
    first = next(iter(entry.text.strip().splitlines()), "")
    return clip(f"{word(entry, 'id')} {first}" if entry.kind == LESSON else first, 80)


def folder_of(entry: Entry) -> str:
    return (_safe(entry.kind.replace("_", " ").replace("-", " "), 40) or "other").capitalize() + "s"


def name_of(entry: Entry) -> str:
    """A file's name without its ending, valid on every system and as a link in Obsidian."""
    return f"{_safe(title_of(entry), 60) or 'Untitled'} {suffix_of(entry.key)}"


def suffix_of(key: str) -> str:
    return f"({digest(key, length=8)})"


def _safe(text: str, length: int) -> str:
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "-_,'" else " " for c in text[:length])
    # Most file systems count a name in bytes.
    return one_line(kept.encode()[:150].decode(errors="ignore")).lstrip("-")


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#|$%&~=]", r"\\\g<0>", one_line(text))


def _link(title: str, path: str) -> str:
    return f"- [{_plain(title)}]({quote(path, errors='surrogateescape')})"


def _our_tags(row: Row) -> list[str]:
    entry = row.entry
    names = [entry.kind, *(["archived"] if row.archived else [])]
    tags = [_TAG, *(f"{_TAG}/{_safe(name, 40).replace(' ', '-')}" for name in names)]
    project = re.sub(r"[^\w-]+", "-", entry.scope.project).strip("-")
    return [*tags, f"{_TAG}/project/{project}"] if project else tags


def _tags(value: object) -> list[str]:
    if isinstance(value, list):
        return [str(tag) for tag in value if tag is not None]
    return str(value or "").replace(",", " ").split()


def _is_tangled(front: str) -> bool:
    """Aliases can unfold without bound, and the parser's stack is finite."""
    depth = 0
    for event in yaml.parse(front, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST_FRONT or isinstance(event, yaml.AliasEvent):
            return True
    return False
