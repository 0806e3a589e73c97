"""A scripted model for write-ups. It passes the trial by itself, and cites messages by their words."""

import json

from honcho_memory.helpers.base.writer import Writer
from honcho_memory.helpers.notes import trial
from honcho_memory.helpers.store import queries

PASSING = {
    "changes": [
        {"do": "replace", "note": "N1", "message": 3, "quote": "move to Ghent", "text": "Lives in Ghent."},
        {"do": "add", "message": 4, "quote": "allergic to sesame", "text": "Allergic to sesame."},
    ],
    "chats": [],
}


def add(quote, text, **fields):
    return {"do": "add", "quote": quote, "text": text, **fields}


def replace(old, quote, text, **fields):
    """`old` is some words of a note that the model is shown."""
    return add(quote, text, **fields) | {"do": "replace", "note": old}


def end(old, quote, **fields):
    return {"do": "end", "note": old, "quote": quote, **fields}


def lines(request):
    return [json.loads(line) for line in request.split("\n") if line.startswith("{")]


def answer(request, changes=(), chats=(), lessons=()):
    """Return the JSON for changes, with the numbers and ids that their words have in the request."""
    said = [line for line in lines(request) if "message" in line]
    known = [note for line in lines(request) for note in line.get("notes", ())]

    def cited(change):
        number = next((line["message"] for line in said if change["quote"] in line["user"]), 1)
        found = {"message": number} | change
        if "note" in change:
            found["note"] = next((name for name, _, text in known if change["note"] in text), "N999")
        return found | {"outdates": [cited({"quote": quote}) for quote in change.get("outdates", ())]}

    summaries = [{"chat": number} | chat for number, chat in enumerate(chats, 1)]
    return json.dumps({"changes": list(map(cited, changes)), "lessons": lessons, "chats": summaries})


class Model:
    """Each reply is a list of changes, a dict of `changes` and `chats`, a text, an error or a function."""

    def __init__(self, *replies, window=100_000, name="scripted", trial=PASSING):
        self.replies, self.asked, self.trials, self._trial = list(replies), [], 0, trial
        self.writer = Writer(self.ask, window, name)

    def ask(self, instructions, request):
        if request == trial.batch().request():
            self.trials += 1
            reply = json.dumps(self._trial) if isinstance(self._trial, dict) else self._trial
        else:
            self.asked.append(request)
            reply = self.replies.pop(0) if self.replies else []
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, str):
            return reply
        return answer(request, **reply) if isinstance(reply, dict) else answer(request, reply)


def write_up(rig, *changes, chats=(), lessons=()):
    """Write up all that is unread, with these changes as the first answer. Returns the model."""
    model = Model({"changes": changes, "chats": chats, "lessons": lessons})
    model.results = list(rig.memory.write_ups.write_all(model.writer))
    return model


def current(rig, kind="note", archived=False, **origin):
    """Return the entries of a kind that a scope sees, the oldest first."""
    rig.memory.store.fold()
    with rig.memory.store.reading() as db:
        view = rig.memory.store.view(rig.caller("", **origin).scope)
        return queries.select(db, view, kind=kind, archived=archived, order="latest")[::-1]


def texts(rig, **origin):
    return [note.text for note in current(rig, **origin)]
