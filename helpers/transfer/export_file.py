"""Reads the records of an export, checked and redacted. A bad one is reported, and the rest go on."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..base import handoff, model
from ..base.coerce import from_json, to_dict
from ..base.errors import BadInput
from ..base.model import ASSISTANT, OWNER, SOURCES, SUMMARISED, USER, Destination, Entry, Scope
from ..base.text import storable
from ..intake import intake
from ..intake.caller import Caller
from ..settings.schema import is_url
from ..store import outbox
from . import admission, records, times
from .export import FORMAT, RECORDS, VERSION
from .records import Record
from .run import Run
from .sources import Source

DEEPEST = 32
_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", dict: "an object"}
_REQUIRED = ("key", "kind", "time", "person", "role", "mark", "url", "workspace", "action", "day")
_KEY = re.compile(r"[\w-]{1,100}", re.ASCII)
# These hold ids, digests and days, which lead nowhere once a pattern has redacted a part of them.
_REFERENCES = (
    SOURCES,
    model.OUTDATED_BY,
    model.REPLACED_BY,
    model.COMPANION,
    "base",
    "corrects",
    "on",
    "until",
    "ended",
    "chat",
    "chats",
    "added",
    "goal",
    "id",
    "was",
    "formerly",
    "commit",
)


Item = model.Row | outbox.Row | dict[str, Any]


def exported_at(first: Record | None) -> str:
    """Return when the export was made. The first record must be the header of a known version."""
    header = to_dict(first and first.value)
    if header.get("format") != FORMAT:
        raise BadInput("is not an export: its first line must name the format")
    if str(header.get("version")).strip() not in (str(VERSION), f"{VERSION}.0"):
        version = str(header.get("version"))[:20]
        raise BadInput(f"is an export of version {version}, and this reads {VERSION}; update Honcho Memory")
    return str(header.get("exported"))


def items(run: Run, source: Source, stream: Iterator[Record]) -> Iterator[Item]:
    """Yield what the records after the header hold."""

    def take(record: object) -> Iterator[Item]:
        if not isinstance(record, dict):
            raise BadInput("not a JSON object")
        # Exports that were joined into one file have a header each.
        if record.get("type") != "end" and (record.get("format"), record.get("version")) != (FORMAT, VERSION):
            item = _item(_checked(record), run)
            run.tally.left_out += item is None
            yield from [item] if item else []

    return records.taken(_to_the_end(stream), take, source, run.fault)


def _to_the_end(stream: Iterator[Record]) -> Iterator[Record]:
    """Yield the records, and then a fault if the one that closes an export is missing."""
    last = Record(1)
    for last in stream:
        yield last
    if to_dict(last.value).get("type") != "end" and not last.is_cut_off:
        yield records.cut_off(last.line)


def entry(fields: Mapping[str, Any], run: Run) -> model.Row | None:
    """Return one record's entry, checked and redacted, or None if the settings keep it out."""
    return _entry(_checked({**fields, "type": "entry"}), run)


def _checked(record: dict[str, Any]) -> dict[str, Any]:
    """Return every field of the record's type. Tools that rewrite JSON may drop those that are empty."""
    name = str(record.get("type")).strip().lower()
    if name not in RECORDS:
        raise BadInput(f'"type" must be one of {", ".join(RECORDS)}')
    checked: dict[str, Any] = {"type": name}
    for field, kind in RECORDS[name][1].items():
        value = record.get(field)
        if value in (None, "") and field in _REQUIRED and (name, field) != ("delivery", "key"):
            raise BadInput(f'"{field}" is missing')
        if field == "time" and isinstance(value, str):
            value = times.parse(value)
        value = kind() if value is None else value
        if kind in (int, float) and type(value) in (int, float):
            if not 0 <= value < (times.LATEST if field == "time" else 2**53) or kind(value) != value:
                raise BadInput(f'"{field}" is out of range')
            value = kind(value)
        if type(value) is not kind:
            raise BadInput(f'"{field}" must be {_NAMES[kind]}')
        checked[field] = storable(value) if isinstance(value, str) else value
        if field in ("kind", "role"):
            checked[field] = checked[field].strip().lower()
    return checked


def _item(record: dict[str, Any], run: Run) -> Item | None:
    if record["type"] == "entry":
        return _entry(record, run)
    if record["type"] == "delivery":
        return _delivery(record)
    if record["type"] == "state":
        return record | {"value": _state(record["key"], from_json(record["value"]), run)}
    return record


def _state(key: str, value: Any, run: Run) -> Any:
    match key.partition(":")[:2], value:
        case ("remains", ":"), {"text": str(), "session": str()}:
            return value
        case ("lessons", ":"), int() if 0 <= value < 10**9:
            return value
        case ("chat-notes" | "workspace", ":"), int() | float() if 0 <= value <= times.LATEST:
            return value
        case ("companions", ":"), _ if value is not None:
            return _cleaned(run.caller_in(OWNER, "", ""), value)
    raise BadInput("not a state that an export holds")


def _entry(record: dict[str, Any], run: Run) -> model.Row | None:
    if record["role"] not in (USER, ASSISTANT):
        raise BadInput('"role" must be user or assistant')
    if not _KEY.fullmatch(record["key"]):
        raise BadInput('"key" must be made of letters, digits, - and _')
    is_wordless = record["kind"] == model.TURN
    if not (record["text"] or is_wordless):
        raise BadInput('"text" is missing')
    caller = run.caller_in(OWNER, record["project"], record["profile"])
    text = intake.clean(caller, record["text"])
    if not ((text or is_wordless) and admission.may_keep(caller, record["kind"], record["time"], run.now)):
        return None
    entry = Entry(
        key=record["key"],
        kind=record["kind"],
        text=text,
        time=record["time"],
        scope=Scope(*(record[part] for part in ("person", "project", "profile", "chat", "isolated"))),
        role=record["role"],
        name=_cleaned(caller, record["name"]),
        session=record["session"],
        source_id=record["source_id"],
        data=_data(caller, record["data"]),
    )
    # Redaction may take more from a handoff's text than from its single parts.
    return model.Row(handoff.fitted(entry) if handoff.PARTS in entry.data else entry, record["archived"])


def _data(caller: Caller, data: dict[str, Any]) -> dict[str, Any]:
    sources = data.get(SOURCES, [])
    if not isinstance(sources, list) or not all(isinstance(key, str) for key in sources):
        raise BadInput(f'"{SOURCES}" must be a list of keys')
    if not isinstance(data.get(SUMMARISED, ""), str):
        raise BadInput(f'"{SUMMARISED}" must be text')
    return dict(_cleaned(caller, data))


def _cleaned(caller: Caller | None, value: Any, depth: int = 0) -> Any:
    if depth > DEEPEST:
        raise BadInput(f'"data" is nested more than {DEEPEST} deep')
    if isinstance(value, dict):
        return {
            storable(name): _cleaned(None if name in _REFERENCES else caller, item, depth + 1)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_cleaned(caller, item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise BadInput('"data" holds a number that is out of range')
    if not isinstance(value, str):
        return value
    return intake.clean(caller, value) if caller and value.strip() else storable(value)


def _delivery(record: dict[str, Any]) -> outbox.Row:
    actions = (outbox.ADD_MESSAGE, outbox.ADD_CONCLUSION) if record["key"] else (outbox.ERASE, outbox.RECHECK)
    states = (outbox.QUEUED, outbox.FLIGHT, outbox.SENT, outbox.REJECTED, outbox.TAKEN)
    if record["action"] not in actions or record["state"] not in states or not is_url(record["url"]):
        raise BadInput('not a delivery: its "action", "state" or "url" is wrong')
    if not record["key"] and not _is_order(record["detail"]):
        raise BadInput('not a deletion: its "detail" is wrong')
    to = Destination(*(record[part] for part in ("url", "workspace", "project", "profile", "key_mark")))
    parts = ("session", "action", "key", "peer", "about", "max_length", "state", "parts_done", "detail")
    return outbox.Row(id=0, destination=to, due=0, **{part: record[part] for part in parts})


def _is_order(detail: str) -> bool:
    order = to_dict(from_json(detail, strict=True))
    if any(type(order.pop(name, 0)) not in (int, float) for name in ("pause", "since")):
        return False
    match {name: value for name, value in order.items() if name not in ("replaced", "stuck", "resend")}:
        case {"session": str(), **rest} | {"person": True, **rest} | {"rewrite": str(), **rest}:
            return not rest
        case {"notes": list(marks), **rest} | {"words": list(marks), **rest}:
            return not rest and all(isinstance(mark, str) for mark in marks)
    return False
