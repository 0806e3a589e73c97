"""Has the utility model find the stored sentences that say what is to be forgotten in other words."""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, field, replace
from math import inf

from ..base import completions, tokens
from ..base.errors import Problem
from ..base.model import NOTE, Entry
from ..base.prompts import template
from ..base.text import clip, digest
from ..base.worker import spawn
from ..base.writer import NoAnswer, Writer
from ..entries import mentions
from ..entries.echoes import Echo
from ..intake import intake
from ..intake.caller import Caller
from ..notes.note import Note
from ..notes.scheduling import Scheduler
from ..notes.write_ups import WriteUps
from ..store import queries
from ..store.store import Store
from . import forget_search
from .forget_search import Selection
from .reading import Reader

SECONDS = 30.0
_KEPT_FOR = 600.0
_REASON = "says the same, by the model's reading"
_SEEDS, _HITS = 4, 20
_PIECES_OF_ONE, _LONGEST_PIECE, _MOST_TOKENS = 4, 300, 6_000


@dataclass(eq=False)
class Paraphrases:
    """Adds to a forget the sentences that the utility model reads as saying the same."""

    store: Store
    reader: Reader
    write_ups: WriteUps
    scheduler: Scheduler
    #: The dashboard plans again when the user confirms, and must then get the same list.
    _answers: dict[str, tuple[float, list[object]]] = field(default_factory=dict)

    def add(self, caller: Caller, selection: Selection, words: str, *, is_previewed: bool) -> str:
        """Select what the model finds too. Return a sentence for the preview if it could not be asked."""
        if caller.private or not caller.settings.enabled:
            return ""
        try:
            writer = self.scheduler.models(caller.scope) or completions.configured()
            weakness = self.write_ups.weakness(writer) if writer else None
            # What nobody looks at before it goes needs a model that has passed its trial.
            if writer is None or weakness or (weakness is None and not is_previewed):
                return ""
            topic = clip(intake.clean(caller, words), 2 * _LONGEST_PIECE)
            offered = self._candidates(caller, selection, topic, min(_MOST_TOKENS, writer.window // 2))
            found = self._ask(writer, topic, offered) if offered and topic else []
        except Problem as fault:
            return f"{fault} So this list has only what shares the words."
        with self.store.reading() as db:
            for entry, piece in found:
                if entry.kind == NOTE:
                    origins = forget_search.by_entry(db, self.store.view(caller.scope), entry)
                    for each in queries.by_keys(db, list(origins.reasons)):
                        reason = origins.reasons[each.key] or _REASON
                        selection.add(Echo(each, origins.cuts.get(each.key, ()), reason))
                else:
                    selection.add(Echo(entry, (piece,), _REASON))
        return ""

    def _candidates(
        self, caller: Caller, selection: Selection, topic: str, room: int
    ) -> list[tuple[Entry, str]]:
        """Return the sentences that may say the same, each with its entry, the likeliest first."""
        view = self.store.view(caller.scope)

        def search(who: Caller, text: str) -> Iterable[Entry]:
            return (item.entry for item in self.reader.search(who, text, _HITS, patience=0).items)

        # As a private caller's, the words reach no embedding model. Meaning is searched from what is stored.
        by_cues = list(search(replace(caller, private=True), topic))
        with self.store.reading() as db:
            taken = queries.select(db, view, key=list(selection.reasons), archived=None)
            seeds = sorted([*taken, *by_cues], key=lambda each: each.kind != NOTE)
            subjects = {Note.of(each).subject for each in seeds[: 2 * _SEEDS] if each.kind == NOTE} - {""}
            pages = queries.select(db, view, kind=NOTE, subject=subjects, archived=None, order="latest")
        texts = [
            " ".join(selection.cuts.get(each.key, [each.text]))[:_LONGEST_PIECE] for each in seeds[:_SEEDS]
        ]
        near = [entry for text in texts for entry in search(caller, text)]
        with self.store.reading() as db:
            keys = list(dict.fromkeys(each.key for each in (*by_cues, *pages, *near)))
            stored = {each.key: each for each in queries.select(db, view, key=keys, archived=None)}
        telling = mentions.key_terms(" ".join([topic, *texts]))
        offered: list[tuple[Entry, str]] = []
        for entry in (stored[key] for key in keys if key in stored):
            if entry.key in selection.reasons and entry.key not in selection.cuts:
                continue
            pieces = [entry.text] if entry.kind == NOTE else mentions.pieces(entry.text, by_clause=False)
            left = (each for each in pieces if each not in selection.cuts.get(entry.key, ()))
            ranked = sorted(left, key=lambda each: -len(telling & mentions.key_terms(each)))
            for piece in ranked[:_PIECES_OF_ONE]:
                if (room := room - tokens.count(clip(piece, _LONGEST_PIECE)) - 8) < 0:
                    return offered
                offered.append((entry, piece))
        return offered

    def _ask(
        self, writer: Writer, topic: str, offered: Sequence[tuple[Entry, str]]
    ) -> list[tuple[Entry, str]]:
        lines = {str(number): clip(piece, _LONGEST_PIECE) for number, (_, piece) in enumerate(offered, 1)}
        data = {"forget": topic, "lines": lines}
        name, now = digest(writer.name, str(data)), time.monotonic()
        asked, numbers = self._answers.get(name, (-inf, []))
        if now - asked >= _KEPT_FOR:
            asking = spawn("paraphrases", lambda: writer.fill(template("forget"), data))
            if not wait([asking], SECONDS).done:
                raise NoAnswer(f"The model did not answer in {SECONDS:.0f} s.")
            if not isinstance(given := asking.result().get("forget"), list):
                raise NoAnswer("The model's answer is not the JSON that was asked for.")
            numbers = [each for each in given if str(each) in lines]
            fresh = {key: kept for key, kept in self._answers.items() if now - kept[0] < _KEPT_FOR}
            self._answers = fresh | {name: (now, numbers)}
        return [offered[int(str(each)) - 1] for each in numbers]
