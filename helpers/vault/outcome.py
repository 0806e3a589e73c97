"""What a pass over the vaults did."""

from dataclasses import dataclass, field

from ..base.text import counted


@dataclass(slots=True)
class Synced:
    written: int = 0
    taken: int = 0
    removed: int = 0
    conflicts: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"Wrote {counted(self.written, 'page')}, took {counted(self.taken, 'edit')} "
            f"and removed {counted(self.removed, 'page')}."
        )
