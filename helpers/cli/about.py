"""Defines the command about."""

import sys
from typing import Any

import click

from ..base.model import Entry
from ..base.text import day
from ..notes import notes
from ..notes.about import Known, author_of, matching
from ..notes.history import ACCEPT, REJECT
from ..notes.note import Note
from .app import App, json_option, say, show, show_json


@click.command()
@click.argument("words", nargs=-1)
@json_option
@click.option("--history", is_flag=True, help="List what was noted, replaced and ended, the latest first.")
@click.option("--review", is_flag=True, help="Go through the corrections and rules that wait for you.")
@click.option("--accept", metavar="ID", help="Make this correction or rule your own.")
@click.option("--reject", metavar="ID", help="Drop this correction or rule.")
@click.option("--undo", metavar="ID", help="Take this note back, and restore what it replaced.")
@click.option("--restore", metavar="ID", help="Bring a replaced or ended note back.")
@click.option("--rename", nargs=2, metavar="OLD NEW", help="Rename a subject, or merge it into another.")
@click.pass_obj
def about(app: App, /, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """List the current notes by subject, each with its date, its author and its source.

    WORDS name a subject, or else choose the notes that hold them.
    """
    given, edits = {name: value for name, value in options.items() if value}, app.memory.edits
    if len(given) + bool(words or as_json) > 1:
        raise click.UsageError("Give one option at a time. Only --json goes with words.")
    match next(iter(given.items()), None):
        case None:
            _list(app, " ".join(words), as_json)
        case ("history", _):
            show("\n".join(map(str, edits.changes(app.caller))) or "Nothing has changed.")
        case ("review", _):
            _review(app)
        case ("rename", (old, new)):
            show(f"The notes of {old} are now under {edits.rename(app.caller, old, new)}.")
        case (action, key):
            show(edits.act(app.caller, action, key))


def _list(app: App, words: str, as_json: bool) -> None:
    every = app.memory.reader.about(app.caller, all_sources=as_json)
    found = matching(every, words) if words else every
    if app.memory.noticing.left():
        say("Some messages are still to be read; index finishes that.")
    if as_json:
        show_json({"items": [_described(known) for page in found.values() for known in page]})
        return
    agenda = app.memory.reader.agenda(app.caller, found.values()).sections()
    for heading, lines in (*found.items(), *agenda.items()):
        show("\n  ".join([heading, *map(str, lines)]))
    if not found:
        say("No note has those words." if every else "Nothing is noted yet.")
    if app.memory.edits.waiting(app.caller):
        say("Corrections or rules wait for you; about --review goes through them.")


def _review(app: App) -> None:
    waiting = app.memory.edits.waiting(app.caller)
    for number, correction in enumerate(waiting, 1):
        say(f"{number}/{len(waiting)}. {correction}\nType y to accept, n to reject, or Enter to skip.")
        if (answer := sys.stdin.readline().strip().lower()) in ("y", "yes", "n", "no"):
            action = ACCEPT if answer[0] == "y" else REJECT
            show(app.memory.edits.act(app.caller, action, correction.note.key))
    if not waiting:
        say("Nothing waits for you.")


def _described(known: Known) -> dict[str, object]:
    note, fields = known.note, Note.of(known.note)
    return _briefly(note) | {
        "kind": note.kind,
        "type": note.data.get("type"),
        "subject": known.subject,
        "author": note.author,
        "project": note.scope.project or None,
        "chat": note.scope.chat or None,
        "pinned": known.is_pinned,
        "times_said": known.times_said,
        "source_id": note.source_id or None,
        "source": _briefly(known.source) | {"text": known.words} if known.source else None,
        "replaced": [_briefly(old) for old in known.replaced],
        "corrections": [_briefly(new) | {"author": author_of(new)} for new in known.corrections],
        "by_agent": notes.is_agents(note),
        "always": fields.always,
        "value": fields.value,
        **{name: getattr(fields, name) or None for name in ("quote", "on", "until", "unit", "labels")},
    }


def _briefly(entry: Entry) -> dict[str, object]:
    return {"id": entry.key, "text": entry.text, "date": day(entry.time)}
