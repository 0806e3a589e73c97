"""Defines a forget's plan, a numbered list from which the user can leave items out, and its outcome."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from ..base.errors import BadInput
from ..base.model import CONCLUSION, Entry
from ..base.text import counted, day, preview
from ..store.outbox import Place
from ..transfer.builtin_copies import Copy

#: `match` looks at what the caller can see; `anywhere` also into their isolated projects.
#: `echoes` are the entries that still repeat what an entry said before it was corrected.
Kind = Literal["match", "anywhere", "entry", "echoes", "chat", "person", "all", "expired"]


@dataclass(frozen=True, slots=True)
class Target:
    """What the user has asked to forget."""

    kind: Kind
    value: str = ""

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise BadInput(f"Nothing was forgotten: a target's kind is one of {', '.join(get_args(Kind))}.")


@dataclass(frozen=True, slots=True)
class PlanItem:
    """One numbered line of a preview. `id` is an entry's key, a conclusion's text or a copy's id."""

    number: int
    id: str
    kind: str
    label: str
    text: str
    reason: str = ""

    @property
    def line(self) -> str:
        why = f" ({self.reason})" if self.reason else ""
        return f"{self.label}: {preview(self.text, 160)}{why}"


@dataclass(frozen=True, slots=True)
class Plan:
    """What would be forgotten. `samples` are those of the entries that are listed for the caller."""

    target: Target
    keys: tuple[str, ...]
    samples: tuple[Entry, ...]
    #: What Honcho is known to have concluded about it, and where.
    conclusions: tuple[str, ...] = ()
    place: Place | None = None
    #: Why an entry is among them, by its key, where the target does not say.
    reasons: Mapping[str, str] = field(default_factory=dict)
    #: If set, nothing but this person's entries is touched.
    only: str = ""
    #: Whole sentences that every preview prints under the list, such as a cost.
    notes: tuple[str, ...] = ()
    #: The ids of the items that the user has left out.
    spared: frozenset[str] = frozenset()
    #: The entries that lose only some sentences or clauses, by key, with those.
    cuts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: What goes from Agent Zero's built-in memory.
    copies: tuple[Copy, ...] = ()

    @property
    def items(self) -> list[PlanItem]:
        rows = []
        for entry in self.samples:
            cut = self.cuts.get(entry.key)
            label = f"{day(entry.time)}, {'part of ' if cut else ''}{entry.kind} {entry.key}"
            text = " … ".join(cut or [entry.text])
            rows.append((entry.key, entry.kind, label, text, self.reasons.get(entry.key, "")))
        rows += [(line, CONCLUSION, "Honcho concluded", line, "") for line in self.conclusions]
        rows += [(copy.id, "built-in", "Agent Zero's built-in memory", copy.text, "") for copy in self.copies]
        return [PlanItem(number, *row) for number, row in enumerate(rows, 1)]

    def without(self, numbers: Iterable[int]) -> "Plan":
        """Return the plan that leaves out the items with these numbers."""
        ids = {item.number: item.id for item in self.items}
        if unknown := sorted(set(numbers := list(numbers)) - set(ids)):
            raise BadInput(f"Nothing was forgotten: the list has no item {unknown[0]}.")
        return self.sparing({ids[number] for number in numbers})

    def sparing(self, ids: Collection[str]) -> "Plan":
        return replace(
            self,
            keys=tuple(key for key in self.keys if key not in ids),
            samples=tuple(entry for entry in self.samples if entry.key not in ids),
            conclusions=tuple(line for line in self.conclusions if line not in ids),
            copies=tuple(copy for copy in self.copies if copy.id not in ids),
            spared=self.spared.union(ids),
        )

    def unseen(self) -> "Plan":
        """Return the plan to carry out with no preview. A built-in memory that says more stays."""
        return replace(self, copies=tuple(copy for copy in self.copies if not copy.says_more))

    @property
    def unlisted(self) -> str:
        """Return a sentence about the entries that go too, and have no number; empty if there are none."""
        size = counted(more := len(self.keys) - len(self.samples), "entry", "entries")
        return f"Also going, and too many or not to be shown here: {size}." if more else ""

    @property
    def size(self) -> str:
        """Return how much would go, in words, or an empty text if nothing would."""
        parts = [counted(len(self.keys), "entry", "entries")] if self.keys else []
        parts += [f"{len(self.conclusions):,} of Honcho's conclusions"] if self.conclusions else []
        parts += [counted(len(self.copies), "built-in memory", "built-in memories")] if self.copies else []
        return " and ".join(parts) or ("what Honcho holds about you" if self.place else "")


def numbers_in(text: str) -> list[int]:
    """Return the numbers of items that a person typed, such as "2 5" or "2, 4-6"."""
    typed = (each for each in text.replace(",", " ").split() if each != "and")
    found = [re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", each) for each in typed]
    spans = [range(int(each[1]), int(each[2] or each[1]) + 1) for each in found if each]
    if not spans or len(spans) < len(found) or not all(spans):
        raise BadInput("Nothing was forgotten: give the numbers to leave out, such as 2 5 or 3-6.")
    return [number for span in spans for number in span]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a forget has done, and what is still to follow."""

    forgotten: int
    erasures: int = 0
    damaged_files: tuple[str, ...] = ()
    is_shared: bool = False
    #: How many built-in memories are still to be deleted, which only the running Agent Zero can do.
    copies_waiting: int = 0
    copies_deleted: int = 0
    is_vault_behind: bool = False

    def __str__(self) -> str:
        lines = [f"Forgot {counted(self.forgotten, 'entry', 'entries')} on this machine."]
        if self.copies_deleted:
            lines.append(f"Deleted {self.copies_deleted:,} from Agent Zero's built-in memory.")
        if self.copies_waiting:
            lines.append(
                f"Agent Zero deletes {self.copies_waiting:,} from its built-in memory within a minute, "
                "or after its next start."
            )
        if self.is_shared:
            lines.append("Your other machines forget it too, when they next sync.")
        if self.erasures:
            lines.append(
                f"Queued {counted(self.erasures, 'deletion')} for Honcho. "
                "Once they are done and checked, the status says what remains there."
            )
        if self.is_vault_behind:
            lines.append("The vault could not be updated, and may still hold it. The status says why.")
        if self.damaged_files:
            lines.append(
                f"These damaged stores may still hold copies; delete them: {', '.join(self.damaged_files)}"
            )
        return " ".join(lines)
