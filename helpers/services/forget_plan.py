"""What a forget would take, as a numbered list from which the user can leave items out, and what it took."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ..base.errors import BadInput
from ..base.model import CONCLUSION, Entry
from ..base.plain import day
from ..base.text import counted, preview
from ..store.outbox import Place

#: `match` looks at what the caller can see; `anywhere` also into their isolated projects.
#: `echoes` are the entries that still repeat what an entry said before it was corrected.
Kind = Literal["match", "anywhere", "entry", "echoes", "chat", "person", "all", "expired"]


@dataclass(frozen=True, slots=True)
class Target:
    kind: Kind
    value: str = ""


@dataclass(frozen=True, slots=True)
class PlanItem:
    """One numbered line of a preview. `id` is an entry's key, or a conclusion's text."""

    number: int
    id: str
    kind: str
    label: str
    text: str
    reason: str = ""

    def __str__(self) -> str:
        why = f" ({self.reason})" if self.reason else ""
        return f"{self.number}. {self.label}: {preview(self.text, 160)}{why}"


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

    @property
    def items(self) -> list[PlanItem]:
        rows = [
            (e.key, e.kind, f"{day(e.time)}, {e.kind} {e.key}", e.text, self.reasons.get(e.key, ""))
            for e in self.samples
        ]
        rows += [(line, CONCLUSION, "Honcho concluded", line, "") for line in self.conclusions]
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
            spared=self.spared.union(ids),
        )

    def line(self, entry: Entry) -> str:
        """One of the samples, for a person."""
        why = f" ({self.reasons[entry.key]})" if entry.key in self.reasons else ""
        return f"{day(entry.time)}, {entry.kind} {entry.key}: {preview(entry.text, 160)}{why}"

    @property
    def size(self) -> str:
        """In words; empty when there is nothing to forget."""
        parts = [counted(len(self.keys), "entry", "entries")] if self.keys else []
        parts += [f"{len(self.conclusions):,} of Honcho's conclusions"] if self.conclusions else []
        return " and ".join(parts) or ("what Honcho holds about you" if self.place else "")


@dataclass(frozen=True, slots=True)
class Outcome:
    forgotten: int
    erasures: int = 0
    damaged_files: tuple[str, ...] = ()
    is_shared: bool = False

    def __str__(self) -> str:
        lines = [f"Forgot {counted(self.forgotten, 'entry', 'entries')} on this machine."]
        if self.is_shared:
            lines.append("Your other machines forget it too, when they next sync.")
        if self.erasures:
            lines.append(
                f"Queued {counted(self.erasures, 'deletion')} for Honcho. "
                "Once they are done and checked, the status says what remains there."
            )
        if self.damaged_files:
            lines.append(
                f"These damaged stores may still hold copies; delete them: {', '.join(self.damaged_files)}"
            )
        return " ".join(lines)
