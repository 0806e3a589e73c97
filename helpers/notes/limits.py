"""Sizes a model's batches. They shrink when it fails, and grow again while it works."""

from dataclasses import dataclass

#: Tokens of chat in one request, and of one message.
MOST_TOKENS, LONGEST_MESSAGE = 12_000, 3_000
#: Each stretch adds to the answer, so even a short one takes this much of a batch's room.
LEAST_TOKENS = 300
# A model with a small window then fails one call in five, and one bad moment costs four small batches.
_SUCCESSES_TO_GROW = 4


@dataclass(slots=True)
class Limits:
    """The present size limits of one model's batches, in tokens."""

    room: int = MOST_TOKENS
    longest: int = LONGEST_MESSAGE
    #: Both count what has happened in a row.
    failures: int = 0
    successes: int = 0

    def succeeded(self) -> None:
        self.failures, self.successes, self.longest = 0, self.successes + 1, LONGEST_MESSAGE
        if self.successes % _SUCCESSES_TO_GROW == 0:
            self.room = min(MOST_TOKENS, 2 * self.room)

    def failed(self, size: int, messages: int) -> bool:
        """Halve a batch of that many tokens and messages of the user's. Return whether that shrinks it."""
        self.failures, self.successes = self.failures + 1, 0
        self.room = min(self.room, size) // 2
        if messages == 1:
            self.longest = max(LEAST_TOKENS, min(self.longest, size) // 2)
        return messages > 1 or size > 3 * LEAST_TOKENS

    def slow_down(self) -> None:
        """Halve the batches for a provider that limits the tokens of a minute."""
        self.room, self.successes = min(self.room, max(LONGEST_MESSAGE, self.room // 2)), 0
