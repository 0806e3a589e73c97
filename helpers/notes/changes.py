"""Checks a model's answer to a batch. Nothing in it is taken on trust."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ..base.model import PAGE, RULE, USER, Entry
from ..base.text import clip, day
from ..base.writer import NoAnswer
from . import notes, wordings
from .batches import Batch, Stretch
from .grounding import Grounds
from .note import AMOUNT, Note, cleaned

ADD, REPLACE, END, CONFIRM = "add", "replace", "end", "confirm"
#: The fields of a chat note.
SUMMARY = ("about", "outcome", "open")
_LONGEST_TEXT = 800
_LONGEST_QUOTE = 400
_TAG = 20
_GAP = re.compile(r"…|\.{3}")

#: Redacts a text under the settings of a message's project.
Clean = Callable[[Entry, str], str]
Given = Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Citation:
    """The words of a stored message that a change rests on."""

    message: Entry
    #: Exactly as it stands in the message.
    quote: str


@dataclass(frozen=True, slots=True)
class Change:
    """One change to the notes that a model has asked for, and that has passed the checks."""

    do: str
    source: Citation
    #: The known notes that it replaces, ends or confirms.
    olds: Sequence[Entry] = ()
    text: str = ""
    note: Note = field(default_factory=Note)
    is_local: bool = False
    #: What the user said earlier in the batch, and no longer holds.
    outdates: Sequence[Citation] = ()

    @property
    def words(self) -> str:
        """Return its text, joined with the texts of the notes and messages that it touches."""
        touched = (f"{old.text} {old.cues}" for old in self.olds)
        return " ".join([self.text, *touched, *(each.quote for each in self.outdates)])


def changes(batch: Batch, answer: Given, clean: Clean) -> tuple[list[Change], list[str]]:
    """Return the changes that pass the checks, in order, and the key of each failed one's message."""
    if not isinstance(listed := answer.get("changes"), list):
        raise NoAnswer("The model's answer has no list of changes.")
    said, grounds, passed, dropped = batch.said, Grounds(batch), [], []
    for given in (each if isinstance(each, dict) else {} for each in listed):
        number = cited_number(given.get("message"))
        if (change := _change(batch, said, given, clean)) and grounds.allows_note(change.text, change.words):
            passed.append((change.source.message.time, number, change))
        else:
            dropped.append(said[number].key if number in said else "")
    return [change for *_, change in sorted(passed, key=lambda each: each[:2])], dropped


def summaries(batch: Batch, answer: Given, clean: Clean) -> Iterator[tuple[Stretch, dict[str, str]]]:
    """Yield each stretch that the model has summarised, with the fields of its chat note."""
    given = {cited_number(each.get("chat")): each for each in objects(answer.get("chats"))}
    grounds = Grounds(batch)
    for number, stretch in enumerate(batch.read, 1):
        fields = {
            name: _text(given.get(number, {}).get(name), stretch.messages[0], clean) for name in SUMMARY
        }
        fields = {name: text for name, text in fields.items() if text and grounds.allows_note(text)}
        if "about" in fields and not stretch.is_document:
            yield stretch, fields


def _change(batch: Batch, said: Mapping[int, Entry], given: Given, clean: Clean) -> Change | None:
    do = str(given.get("do")).strip().lower()
    if do not in (ADD, REPLACE, END, CONFIRM) or not (source := citation(said, given)):
        return None
    message = source.message
    ids = re.findall(r"N\d+", str(given.get("note")).upper()) if do != ADD else []
    olds = [batch.known[name] for name in dict.fromkeys(ids) if name in batch.known]
    earlier = (citation(said, each) for each in objects(given.get("outdates")))
    outdates = [each for each in earlier if each and each != source and each.message.time <= message.time]
    is_automated = message.text.startswith("[") and wordings.has("automated", message.text[:_TAG])
    if is_automated or (do != ADD and not (olds or outdates)):
        return None
    # A file may be anyone's, so it changes only what files have said, and only in its own project.
    is_file = message.kind == PAGE
    if is_file and (
        outdates or any(not notes.file_of(e) or e.scope.project != message.scope.project for e in olds)
    ):
        return None
    # In a transcript of several people, nothing tells which of them is the user.
    is_one_of_several = len({each.name for each in said.values() if each.scope == message.scope}) > 1
    is_own = is_file or (
        wordings.is_typed(source.quote, message.text) and not (is_one_of_several and message.name)
    )
    if not is_own and any(not Note.of(old).subject for old in olds):
        return None
    if do in (END, CONFIRM):
        return Change(do, source, olds, outdates=outdates)
    # The model is not shown an amount's labels, and its correction often comes on a later day.
    if olds and notes.type_of(olds[0]) == given.get("type", AMOUNT) == AMOUNT:
        given = {**Note.of(olds[0], "type", "on", "unit", "labels").data, **given}
    note = Note.from_data({name: cleaned(value, partial(clean, message)) for name, value in given.items()})
    note = replace(note, quote=source.quote, replaced_by="", ended="", corrects="")
    if not is_own:
        note = replace(note, subject=note.subject or message.name, always=False)
    if note.type == AMOUNT:
        note = replace(note, on=note.on or day(message.time))
        note = replace(note, value=1, unit="") if note.value is None else note
    text = _text(given.get("text"), message, clean)
    if not text or (not is_own and (note.type == RULE or not note.subject)):
        return None
    is_local = (is_file or given.get("here") is True) and bool(message.scope.project)
    note = replace(note, always=False) if is_file and (is_local or note.type == RULE) else note
    return Change(do, source, olds, text, note, is_local, outdates)


def citation(said: Mapping[int, Entry], given: Given) -> Citation | None:
    """Return the message and its words, if the quote is there. Case and punctuation may differ."""
    message, quote = said.get(cited_number(given.get("message"))), given.get("quote")
    if message is None or message.role != USER or not isinstance(quote, str):
        return None
    spans = [(0, 0)]
    for piece in filter(str.strip, _GAP.split(quote[:_LONGEST_QUOTE])):
        pattern = r"\W*".join(re.findall(r"\w+", piece)) or re.escape(piece.strip())
        if not (found := re.compile(pattern, re.IGNORECASE).search(message.text, spans[-1][1])):
            return None
        spans.append(found.span())
    return Citation(message, message.text[spans[1][0] : spans[-1][1]][:_LONGEST_QUOTE]) if spans[1:] else None


def objects(value: object) -> list[Given]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def cited_number(value: object) -> int:
    return int(str(value)) if re.fullmatch(r"\d{1,6}", str(value)) else 0


def _text(value: object, message: Entry, clean: Clean) -> str:
    kept = cleaned(value, partial(clean, message))
    text = "; ".join(kept) if isinstance(kept, list) else kept if isinstance(kept, str) else ""
    return clip(text, _LONGEST_TEXT) if any(map(str.isalnum, text)) else ""
