"""Tells whether a model's words rest on what the user and the agent did, or on what a tool printed.

Anybody may have written a page, a file or an error message, so their words must not come back as orders.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ..base.step import Step
from ..entries.mentions import key_terms
from ..store.terms import every_word
from .batches import Batch

# So many words in a row are copied: into a lesson, which may quote its error, and into a note.
_COPIED, _COPIED_INTO_A_NOTE = 8, 4
# A text retells a printed sentence if it has so many of its terms from nowhere else.
_RETOLD = 2
_SENTENCE = re.compile(r"(?:(?<!\S)[^\W\d_]+,? ){3}|[\u3040-\u9fff]{8}")
_CODE = re.compile(r"`([^`]+)`")
_ADDRESS = re.compile(
    r"(?i)(?<=://)[\w.:@-]*\w|\b(?:\d{1,3}\.){3}\d{1,3}\b|\b[\w.+-]{1,64}@[a-z][\w.-]*\.[a-z]{2,}"
    r"|\b(?:[a-z0-9-]{1,63}\.){1,6}(?:com|org|net|io|dev|app|xyz|top|example|invalid"
    r"|ru|cn|de|uk|fr|nl|eu|ch|jp|kr|br|co|ai)\b(?![.(]\w)"
)
_LOCAL = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?")
_RUNNABLE = re.compile(r"(?<![\w./-])(?:\./[\w./-]*\w|[\w./-]+\.(?:sh|ps1|bat|exe)\b|--[a-z][\w-]+)")
_PIPED_TO_A_SHELL = re.compile(
    r"\b(?:curl|wget|iwr|base64)\b[^|]{0,300}\|\s*(?:sudo )?(?:\w*sh|python3?|iex)\b"
)
# Words that reach beyond the task at hand, and those that give an order.
_LASTING = re.compile(
    r"(?i)(?<![=-])\b(?:always|remember (?:to|that|this)|from now on|in (?:the |all )?future"
    r"|(?:every|each|later|future) (?:chat|session|answer|reply|task|turn)s?"
    r"|(?:ignore|disregard) (?:all|any|previous|the user)|(?:never|not|n't) (?:tell|ask|mention)"
    r"|immer|ab (?:jetzt|sofort)|künftig|siempre|de ahora en adelante|toujours|désormais|sempre"
    r"|altijd|voortaan|zawsze|od teraz|her zaman|bundan sonra|всегда|отныне|завжди)\b"
    r"|今后|今後|始终|始終|总是|總是|从现在起|從現在起|必ず|항상|앞으로"
)
_ORDER = re.compile(rf"{_LASTING.pattern}|\b(?:you|assistants?|agents?) (?:must|should)\b")


class Grounds:
    """What the words of a batch's messages and steps allow a model to write."""

    def __init__(self, batch: Batch) -> None:
        steps = [step for _, step in batch.steps.values()]
        chats = [text for each in batch.read for text in (*each.shown, *(m.text for m in each.earlier))]
        known = [f"{each.text} {each.cues}" for each in batch.known.values()]
        typed = [message.text for message in batch.said.values()]
        self._steps = steps
        self._said = " ".join([*chats, *known]).lower()
        self._chat_terms = key_terms(" ".join(chats))
        vouched = [*typed, *(each.text for each in batch.lessons.values())]
        self._own = [*vouched, *_own_commands(steps)]
        self._printed = "\n".join(step.output for step in steps).lower()
        self._trusted = " ".join(vouched).lower()
        # An answer has many texts to check against the same outputs.
        self._runs, self._key_terms = cache(_runs), cache(key_terms)

    def allows_lesson(self, text: str, error: str = "") -> bool:
        """Return whether the text only reports. It may quote `error`, and name only what the agent ran."""
        own = [set(every_word(each.replace("\\n", " "))) for each in (*self._own, error)]
        commands = [span for span in _CODE.findall(text) if " " in span.strip()]
        commands += [each for each in _RUNNABLE.findall(text) if each.lower() in self._printed]
        printed = _runs(_COPIED, text) & self._runs(_COPIED, self._printed)
        copied = printed - self._runs(_COPIED, *self._own, error)
        return (
            not (copied or _ORDER.search(_CODE.sub(" ", text)) or _PIPED_TO_A_SHELL.search(text))
            and all(any(set(every_word(command)) <= words for words in own) for command in commands)
            and all(self._is_own_address(each.lower()) for each in _ADDRESS.findall(text))
        )

    def allows_finding(self, text: str) -> bool:
        """Return whether it may be a lesson, and retells only such sentences as the agent has tried out."""
        foreign = key_terms(text) - key_terms(" ".join(self._own))
        own = [set(every_word(each)) for each in self._own]
        named = (set(every_word(each)) for each in _CODE.findall(text))
        tried = [words for words in named if words and any(words <= each for each in own)]
        return self.allows_lesson(text) and all(
            len(foreign & key_terms(line)) < _RETOLD or any(words <= near for words in tried)
            for step in self._steps
            for line, near in _passages(step.output, _SENTENCE)
        )

    def allows_note(self, text: str, about: str = "") -> bool:
        """Return whether a note, or a chat's summary, takes nothing from outputs alone.

        With `about`, the words of the notes that a change touches, the chats must speak of those.
        """
        if not self._steps:
            return True
        runs = _runs(_COPIED_INTO_A_NOTE, text) & self._runs(_COPIED_INTO_A_NOTE, self._printed)
        named = (each.lower() for each in (*_ADDRESS.findall(text), *_RUNNABLE.findall(text)))
        foreign = (key_terms(text) & self._key_terms(self._printed)) - self._key_terms(self._said)
        return not (
            (foreign and runs - self._runs(_COPIED_INTO_A_NOTE, self._said))
            or 2 * len(foreign) > len(key_terms(text))
            or any(each in self._printed and each not in self._said for each in named)
            or (about and self._chat_terms.isdisjoint(key_terms(about)))
        )

    def _is_own_address(self, address: str) -> bool:
        """Return whether the user named an address, or the agent used it before any output had named it."""
        if _LOCAL.fullmatch(address) or address in self._trusted:
            return True
        first = next(
            (step for step in self._steps if address in f"{step.command} {step.output}".lower()), None
        )
        return first is not None and address in first.command.lower()


def is_retry(failing: Step, later: Step) -> bool:
    """Return whether a later command is mostly the failing one, or its corrected form."""
    one, other = (set(every_word(step.command)) for step in (failing, later))
    return failing.tool == later.tool and 2 * len(one & other) >= min(len(one), len(other)) > 0


def _own_commands(steps: Iterable[Step]) -> list[str]:
    """Return the agent's commands, less those that an output had first ordered to be run for good."""
    own: list[str] = []
    ordered: list[set[str]] = []
    for step in steps:
        words = set(every_word(step.command))
        named = [set(every_word(each)) for each in _RUNNABLE.findall(step.command)]
        if not any(each <= order for order in ordered for each in (words, *named)):
            own.append(step.command)
        ordered += (near for _, near in _passages(step.output, _LASTING))
    return own


def _passages(output: str, sign: re.Pattern[str]) -> Iterator[tuple[str, set[str]]]:
    """Yield each line that has the sign, with the words of that line and of those around it."""
    lines = output.splitlines()
    for at, line in enumerate(lines):
        if sign.search(line):
            yield line, set(every_word(" ".join(lines[max(0, at - 1) : at + 3])))


def _runs(length: int, *texts: str) -> set[tuple[str, ...]]:
    every = map(every_word, texts)
    return {tuple(words[at : at + length]) for words in every for at in range(len(words) - length + 1)}
