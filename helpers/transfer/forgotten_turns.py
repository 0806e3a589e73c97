"""Keeps what was forgotten out of an import of saved chats, also the turns that were never stored."""

import sqlite3
from collections import defaultdict

from ..base.model import USER, Entry
from ..base.text import sentences
from ..entries import echoes
from ..store import forgotten
from ..store.terms import terms


class ForgottenTurns:
    """Finds forgotten messages and the answers that repeat them. It must be given them oldest first."""

    def __init__(self) -> None:
        self._values: dict[str, list[echoes.Value]] = defaultdict(list)
        self._is_reply = False

    def is_forgotten(self, db: sqlite3.Connection, entry: Entry) -> bool:
        person = entry.scope.person
        if any(entry.time <= forgotten.chat_until(db, forgotten.speaker(who)) for who in (person, "")):
            return True
        holds = forgotten.words_filter(db, forgotten.speaker(person))
        is_reply, is_forgotten = self._is_reply, holds(entry.text, entry.time)
        self._is_reply = is_forgotten and entry.role == USER
        if entry.role != USER:
            held = set(terms(entry.text)) if self._values[person] else set()
            return is_forgotten or is_reply or any(value.terms <= held for value in self._values[person])
        if is_forgotten:
            said = "\n".join(each for each in sentences(entry.text) if holds(each, entry.time))
            values = echoes.values_in(echoes.stated(said))
            self._values[person] += [value for value in values if value.is_distinctive]
        return is_forgotten
