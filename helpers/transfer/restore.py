"""Reads an export back. It adds what the store lacks, and changes nothing that it holds."""

import json
import math
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..caller import Caller
from ..errors import BadInput, Problem
from ..knowledge import intake
from ..model import ASSISTANT, MESSAGE, OWNER, USER, Destination, Entry, Scope
from ..settings.values import is_url
from ..store import dump, entries, outbox, state
from ..store.outbox import Row
from ..store.store import Store
from ..text import counted, digest, storable
from . import admission, times
from .admission import KEY_LENGTH, Twins
from .export import FORMAT, RECORDS, VERSION
from .records import Record
from .run import Run

DEEPEST = 32
_UNDER_WAY = "It was on its way to Honcho when it was exported."
_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", dict: "an object"}
_REQUIRED = ("key", "kind", "time", "person", "role", "text", "mark", "url", "workspace", "action", "day")


@dataclass(frozen=True, slots=True)
class _Stored:
    entry: Entry
    is_archived: bool


_Item = _Stored | Row | dict[str, Any]


def restore(store: Store, run: Run, name: str, records: Iterator[Record]) -> None:
    first = next(records, Record(1)).value
    header = first if isinstance(first, dict) else {}
    if header.get("format") != FORMAT:
        raise BadInput("is not an export: its first line must name the format")
    if str(header.get("version")).strip() not in (str(VERSION), f"{VERSION}.0"):
        version = str(header.get("version"))[:20]
        raise BadInput(f"is an export of version {version}, and this reads {VERSION}; update Honcho Memory")
    restoring = _Restoring(store, run, str(header.get("exported")))
    for batch in admission.batches(_items(run, name, records)):
        with store.writing() as db:
            restoring.put(db, batch)
    if restoring.unsent:
        run.tally.remarks.append(
            f"{counted(restoring.unsent, 'entry', 'entries')} had not reached Honcho. "
            "Uploading the backlog sends them."
        )


class _Restoring:
    def __init__(self, store: Store, run: Run, exported: str) -> None:
        self._run = run
        self._exported = exported
        self._twins: dict[str, Twins] = {}
        with store.reading() as db:
            self._chats = dump.chats(db)
        self.unsent = 0

    def put(self, db: sqlite3.Connection, batch: list[_Item]) -> None:
        gate = admission.Gate(db, self._run.tally)
        known = entries.known_keys(db, (item.entry.key for item in batch if isinstance(item, _Stored)))
        for item in batch:
            if isinstance(item, _Stored):
                if item.entry.key in known or self._has_twin(db, item.entry):
                    self._run.tally.known += 1
                elif gate.admit(item.entry) and item.is_archived:
                    entries.archive(db, item.entry.key)
            elif isinstance(item, Row):
                self._put_delivery(db, item)
            elif item["type"] == "forgotten":
                dump.add_marks(db, [item["mark"]])
            elif item["type"] == "usage":
                dump.add_usage(db, item["day"], item["what"], item["amount"], item["cost"])
            elif state.get(db, item["key"]) is None:
                state.put(db, item["key"], item["value"])

    def _has_twin(self, db: sqlite3.Connection, entry: Entry) -> bool:
        """What was captured live there may have been imported here from its saved chat, or the reverse."""
        chat, is_live = entry.scope.chat, len(entry.key) < KEY_LENGTH
        if entry.kind != MESSAGE or chat not in self._chats:
            return False
        if (name := f"{is_live} {chat}") not in self._twins:
            stored = [
                other for other in dump.messages_of(db, [chat]) if (len(other.key) < KEY_LENGTH) != is_live
            ]
            self._twins[name] = Twins(self._run.caller, stored)
        twin = self._twins[name].take(entry.role, entry.text, entry.time - admission.SLACK)
        if twin and is_live:
            admission.adopt(db, twin, entry)
        return twin is not None

    def _put_delivery(self, db: sqlite3.Connection, row: Row) -> None:
        if not row.key:
            # A deletion that Honcho is still owed, which must not be ordered anew by every import.
            once = "restored:" + digest(self._exported, repr(row))
            if not state.get(db, once):
                state.put(db, once, True)
                dump.add_delivery(db, replace(row, state=outbox.QUEUED))
        elif not entries.known_keys(db, [row.key]):
            return
        elif row.state in (outbox.SENT, outbox.REJECTED):
            dump.add_delivery(db, row)
        elif row.may_have_arrived:
            # Set aside: a retry first asks Honcho what it has, and forgetting knows to look there.
            dump.add_delivery(db, replace(row, state=outbox.REJECTED, detail=_UNDER_WAY))
        else:
            self.unsent += not outbox.for_keys(db, [row.key])


def _items(run: Run, name: str, records: Iterator[Record]) -> Iterator[tuple[_Item, int]]:
    is_whole, line = False, 1
    for record in records:
        line = record.line
        try:
            if record.fault or not isinstance(record.value, dict):
                raise BadInput(record.fault or "not a JSON object")
            is_whole = record.value.get("type") == "end"
            # Exports that were joined into one file have a header each.
            if is_whole or (record.value.get("format"), record.value.get("version")) == (FORMAT, VERSION):
                continue
            item = _item(_checked(record.value), run)
        except Problem as problem:
            run.fault(f"{name}:{line}: {problem}")
            continue
        if item is None:
            run.tally.left_out += 1
        else:
            yield item, len(item.entry.text) if isinstance(item, _Stored) else 0
    if not is_whole:
        run.fault(f"{name}:{line}: the export is cut off here; what precedes it was restored")


def _checked(record: dict[str, Any]) -> dict[str, Any]:
    """Every field of the record's type. Tools that rewrite JSON may drop those that are empty."""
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


def _item(record: dict[str, Any], run: Run) -> _Item | None:
    if record["type"] == "entry":
        return _entry(record, run)
    if record["type"] == "delivery":
        return _delivery(record)
    if record["type"] == "state":
        match record["key"].partition(":")[0], _decoded(record["value"]):
            case ("remains", {"text": str(), "session": str()} as value) | ("lessons", int() as value):
                return record | {"value": value}
        raise BadInput("not a state that an export holds")
    return record


def _entry(record: dict[str, Any], run: Run) -> _Stored | None:
    if record["role"] not in (USER, ASSISTANT):
        raise BadInput('"role" must be user or assistant')
    caller = run.caller_in(OWNER, record["project"], record["profile"])
    text = intake.clean(caller, record["text"])
    if not (text and admission.may_keep(caller, record["kind"], record["time"], run.now)):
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
        data=_cleaned(caller, record["data"]),
    )
    return _Stored(entry, record["archived"])


def _cleaned(caller: Caller, value: Any, depth: int = 0) -> Any:
    if depth > DEEPEST:
        raise BadInput(f'"data" is nested more than {DEEPEST} deep')
    if isinstance(value, dict):
        return {storable(name): _cleaned(caller, item, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(caller, item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise BadInput('"data" holds a number that is out of range')
    return intake.clean(caller, value) if isinstance(value, str) and value.strip() else value


def _delivery(record: dict[str, Any]) -> Row:
    actions = (outbox.ADD_MESSAGE, outbox.ADD_CONCLUSION) if record["key"] else (outbox.ERASE, outbox.RECHECK)
    states = (outbox.QUEUED, outbox.FLIGHT, outbox.SENT, outbox.REJECTED)
    if record["action"] not in actions or record["state"] not in states or not is_url(record["url"]):
        raise BadInput('not a delivery: its "action", "state" or "url" is wrong')
    if not record["key"] and not _is_order(record["detail"]):
        raise BadInput('not a deletion: its "detail" is wrong')
    destination = Destination(
        *(record[part] for part in ("url", "workspace", "project", "profile", "key_mark"))
    )
    parts = ("session", "action", "key", "peer", "about", "max_length", "state", "parts_done")
    return Row(id=0, destination=destination, due=0, detail=record["detail"], **{p: record[p] for p in parts})


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _is_order(detail: str) -> bool:
    match order := _decoded(detail):
        case {"session": str()} | {"person": True}:
            return isinstance(order.get("pause", 0), int | float)
        case {"notes": list(marks)}:
            return all(isinstance(mark, str) for mark in marks)
    return False
