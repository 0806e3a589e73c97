"""A stretch of a sentence, and what type of statement it is."""

from dataclasses import dataclass

from ...base import cues
from ...base.model import RULE
from .relations import slots_of

#: In the order in which their cues are tried.
TYPES = (RULE, "identity", "preference", "decision", "goal", "fact")
LONGEST = 320


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    #: One of TYPES, if it is a statement.
    type: str

    def of(self, sentence: str) -> str:
        return sentence[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def is_apart(sentence: str, first: Span, second: Span) -> bool:
    """Whether two statements side by side make two notes, as one could be replaced without the other."""
    one, other = slots_of(first.of(sentence)), slots_of(second.of(sentence))
    is_of_another = cues.opens("possessive", second.of(sentence)) and one != other
    return (first.type == RULE) != (second.type == RULE) or bool(
        is_of_another or (one and other and one != other)
    )
