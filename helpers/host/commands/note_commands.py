"""Answers /about and /write-up, off the host's loop."""

import re
from collections.abc import Sequence

from ...base.errors import BadInput
from ...base.text import counted, one_line
from ...notes import about as pages
from ...notes.history import ACCEPT, ACTIONS, REJECT
from ...store.terms import holding
from ..a0 import chats
from ..a0.runtime import memory
from ..hooks import events, model_writing
from .requests import Answer, Request, capped

_MOST_LISTED, _MOST_REVIEWED = 25, 10
_OFFERED, _REVIEWED = "_honcho_write_up", "_honcho_review"


def about(request: Request) -> Answer:
    verb, rest = request.verb()
    if (verb, rest) == ("review", ""):
        return _review(request)
    if verb == "history":
        holds = holding(rest)
        lines = [each for each in memory().edits.changes(request.caller) if not rest or holds(str(each))]
        closing = "/about undo ID takes a note back, and /about restore ID brings an earlier one back."
        return (
            Answer("The latest changes:", _some(lines), closing) if lines else Answer("Nothing has changed.")
        )
    if verb not in (*ACTIONS, "rename", "merge"):
        return _pages(request)
    try:
        return _act(request, verb, rest) if verb in ACTIONS else _rename(request, rest)
    finally:
        events.clear_briefings()


def _pages(request: Request) -> Answer:
    every, words = memory().about(request.caller), request.arguments
    found = pages.matching(every, words) if words else {pages.YOU: every.get(pages.YOU, [])}
    if not (every and found):
        return Answer("No note has those words." if words else "Nothing is noted about you yet.")
    groups: dict[str, Sequence[object]] = {
        heading if subject == pages.YOU else f"{subject}: {heading}": known
        for subject, page in found.items()
        for heading, known in pages.under_headings(page).items()
    }
    groups |= memory().reader.agenda(request.caller, (found if words else every).values()).sections()
    others = [f"{subject} ({len(page)})" for subject, page in every.items() if subject not in found]
    closing = [f"More, with /about SUBJECT: {', '.join(others)}."] if others and not words else []
    if waits := len(memory().edits.waiting(request.caller)):
        closing.append(f"{counted(waits, 'note waits', 'notes wait')} for you: /about review.")
    closing.append("/about undo ID takes a note back, and /forget entry ID deletes it.")
    listed = tuple((heading, _some(lines)) for heading, lines in list(groups.items())[:_MOST_LISTED])
    return Answer("What memory has noted:", closing="\n\n".join(closing), groups=listed)


def _some(lines: Sequence[object]) -> tuple[str, ...]:
    return capped(lines, _MOST_LISTED, "; add words to find them")


def _review(request: Request) -> Answer:
    waiting = memory().edits.waiting(request.caller)
    if not (shown := waiting[:_MOST_REVIEWED]):
        return Answer("Nothing waits for you.")
    # The numbers stay those of the list that the user has read.
    numbered = {str(number): each.note.key for number, each in enumerate(shown, 1)}
    chats.memo(request.context)[f"{_REVIEWED} {request.caller.scope.person}"] = numbered
    headline = f"{counted(len(waiting), 'note waits', 'notes wait')} for you:"
    closing = "Answer with their numbers, such as /about accept 1 3 or /about reject 2."
    return Answer(headline, tuple(map(str, shown)), closing, is_numbered=True)


def _act(request: Request, action: str, which: str) -> Answer:
    memo = chats.memo(request.context) if action in (ACCEPT, REJECT) else {}
    numbered = memo.get(f"{_REVIEWED} {request.caller.scope.person}", {})
    keys = [numbered.get(each, each) for each in dict.fromkeys(which.replace(",", " ").split())]
    if not keys or any(len(key) < 3 for key in keys):
        raise BadInput("Nothing was changed: give a note's id, or numbers from the list of /about review.")
    said = []
    for key in keys:
        try:
            said.append(memory().edits.act(request.caller, action, key))
        except BadInput as fault:
            if not keys[1:]:
                raise
            said.append(str(fault))
    return Answer(said[0]) if not said[1:] else Answer("In the order that you gave:", tuple(said))


def _rename(request: Request, names: str) -> Answer:
    subjects = set(map(str.casefold, memory().about(request.caller)))
    for joint in re.finditer(r" (?:in)?to ", names := one_line(names)):
        if (old := names[: joint.start()]).casefold() in subjects:
            name = memory().edits.rename(request.caller, old, names[joint.end() :])
            return Answer(f"The notes of {old} are now under {name}.")
    raise BadInput(
        "Nothing was changed. Use /about rename SUBJECT to NAME, or /about merge SUBJECT into SUBJECT."
    )


def write_up(request: Request) -> Answer:
    wish, scheduler = request.arguments.lower(), model_writing.scheduler()
    offered = chats.memo(request.context).pop(_OFFERED, None)
    if wish not in ("", "confirm", "cancel"):
        raise BadInput("Use /write-up alone, or with confirm or cancel.")
    if wish == "cancel":
        scheduler.cancel()
        return Answer("No more old chats are written up.")
    if wish == "confirm" and offered:
        scheduler.ask_for_all()
        memory().tick()
        return Answer("Writing them up in the background, the oldest first. /write-up cancel stops it.")
    if not (estimate := scheduler.estimate()).calls:
        if unknown := memory().offered_chats():
            how = "Open Honcho Memory in the sidebar menu, and press “Import and write up”."
            return Answer(f"Memory does not know {counted(unknown, 'saved chat')} yet.", closing=how)
        return Answer("Every chat is written up.")
    chats.memo(request.context)[_OFFERED] = True
    return Answer(f"{estimate} They go to your utility model.", closing="Type /write-up confirm to begin.")
