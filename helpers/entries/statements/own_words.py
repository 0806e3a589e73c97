"""Tells a message's own sentences from what is quoted, pasted or played in it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from ...base import cues
from ...base.text import sentences

# Beyond this a message is a paste, and what its sender says stands at either end.
_END = 6_000
_LONGEST_LINE = 2_000
_GAP = "\0"
_SET_OFF = re.compile(
    r"""```.*?(?:```|\Z) | ~~~.*?(?:~~~|\Z) | \"{3}.*?(?:\"{3}|\Z) | <(\w+)>.*?</\1>
      | ^-{3,}\s*$.*?(?:^-{3,}\s*$|\Z) | ^(?:[ \t]*>|[ ]{4}|\t|\#|//)[^\n]*""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_QUOTED = re.compile(
    r"""["“„«][^"“”«»]*["”“»]|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w))*['’](?!\w)|「[^」]*」"""
)
# A shorter quotation is a name or a phrase within the person's own sentence.
_QUOTED_WORDS = 3
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_NOT_PROSE = re.compile(
    r"[{}]|[;=(]\s*$|\w=\S|==|=>|\[private\]|\[redacted\]|§§|^\s*(?:LESSON|HANDOFF)\b|_{3}|\\[(\[]"
)
_OWN_AGAIN = re.compile(r"\n\s*\n(?=(?:btw|by the way|oh and|unrelated|übrigens)\b)", re.IGNORECASE)
_OF_THE_USER = re.compile(
    r"(?i:(?:the )?user)(?:(?P<owns>['’]s)| (?P<verb>[a-z']+))\b"
    r"|(?P<bare>Is|Has|Prefers|Likes|Dislikes|Loves|Hates|Enjoys|Lives|Works"
    r"|Uses|Wants|Speaks|Owns|Studies)(?= [^?]*$)"
)


def own_sentences(text: str) -> Iterator[str]:
    if len(text) > 2 * _END:
        text = f"{text[:_END].rpartition(chr(10))[0] or text[:300]}\n\n{text[-_END:].rpartition(chr(10))[2]}"
    text = _SET_OFF.sub("\n\n", text)
    text = _QUOTED.sub(lambda found: _GAP if len(found[0].split()) > _QUOTED_WORDS else found[0], text)
    for part in _OWN_AGAIN.split(text):
        ends = [_end_at(part, cue) for cue in ("hands_over", "role_play")]
        yield from _prose(part[: min(ends)])


def is_played(earlier: Sequence[str], text: str) -> bool:
    """Whether a message is said in a role that `earlier` ones have set up, or is their material."""
    for message in (text, *reversed(earlier)):
        if cues.has("role_play_over", message[:_END]):
            return False
        if message is not text and cues.has("role_play", message[:300]):
            return True
    return bool(earlier) and len(earlier[-1]) < 200 and earlier[-1].rstrip().endswith(":")


def _end_at(text: str, cue: str) -> int:
    """Where the sentence starts that has the cue. A rule may well say "always write this: …"."""
    for found in cues.pattern(cue).finditer(text.replace("’", "'")):
        start = max(text.rfind(mark, 0, found.start()) + len(mark) for mark in (". ", "! ", "? ", "\n"))
        start = start if start > 1 else 0
        if not cues.has("own_list", found[0]) and not cues.opens("rule", text[start : found.end()]):
            return max(start, text.rfind(", ", 0, found.start()))
    return len(text)


def _prose(text: str) -> Iterator[str]:
    has_own_list = None
    for line in text.splitlines():
        if item := _LIST_ITEM.match(line):
            has_own_list = cues.has("own_list", text) if has_own_list is None else has_own_list
            line = line[item.end() :] if has_own_list else ""
        if len(line) <= _LONGEST_LINE:
            prose = (each for each in sentences(line) if _GAP not in each and not _NOT_PROSE.search(each))
            yield from chain.from_iterable(map(_apart_from_question, prose))


def _apart_from_question(sentence: str) -> tuple[str, ...]:
    found = cues.find("run_on", sentence)
    before = sentence[: found.start()].rstrip() if found else ""
    words = before.split()
    if found and len(words) > 1 and before[-1].isalnum() and not cues.pattern("joint").fullmatch(words[-1]):
        return before, sentence[found.start() :]
    return (sentence,)


def in_first_person(memory: str) -> str:
    """Another assistant's English note about "the user", as they would say it."""
    if not (found := _OF_THE_USER.match(memory)):
        return memory
    if found["owns"]:
        return f"My{memory[found.end() :]}"
    verb = (found["verb"] or found["bare"]).lower()
    plain = {"is": "am", "has": "have", "does": "do", "doesn't": "don't", "was": "was", "studies": "study"}
    return f"I {plain.get(verb, verb.removesuffix('s'))}{memory[found.end() :]}"
