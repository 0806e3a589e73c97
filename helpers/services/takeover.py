"""Takes over from Agent Zero's built-in memory, and hands back.

None of the host's files is changed. A mark in the data folder makes this plugin's hooks hold the built-in
memory back, so that works as before wherever this plugin is switched off or gone.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import BadInput, Problem
from ..base.files import replacing
from ..base.progress import Report, Watch, unwatched
from ..intake.caller import Caller
from ..transfer.formats import builtin
from ..transfer.formats.reader import FoundNote
from ..transfer.run import Tally
from ..transfer.transfer import Transfer

BUILTIN = "_memory"


@dataclass(frozen=True, slots=True)
class Takeover:
    """Holds the built-in memory back once its memories are imported, and lets it go again."""

    transfer: Transfer

    @property
    def is_possible(self) -> bool:
        """Return whether both memories are on, in the Agent Zero that this process is."""
        usr, settings = self.transfer.source.usr, self.transfer.source.get()
        if not (usr and self.transfer.is_in_host and settings.enabled and settings.save_messages):
            return False
        is_off = (usr / "plugins" / BUILTIN / ".toggle-0").exists()
        return (usr.parent / "plugins" / BUILTIN).is_dir() and not is_off

    @property
    def is_done(self) -> bool:
        return self._done.exists()

    @property
    def is_offered(self) -> bool:
        """Return whether to propose the step unasked."""
        return self.is_possible and bool(self.missed() if self.is_done else not self._declined.exists())

    def missed(self) -> int:
        """Return how many memories it has made since the step, where this plugin was switched off."""
        usr, count = self.transfer.source.usr, 0
        for path in builtin.indexes(usr) if usr else ():
            # The import reports an index that cannot be read.
            with suppress(BadInput, OSError), path.open("rb") as file:
                since = self._done.stat().st_mtime
                found = builtin.read(file, "") if path.stat().st_mtime > since else ()
                count += sum(isinstance(each, FoundNote) and (each.time or 0) > since for each in found)
        return count

    def take(self, owner: Caller, report: Report, watch: Watch = unwatched) -> Tally:
        """Import the built-in memory and, if all of it could be read, hold it back from now on."""
        if not self.is_possible:
            raise BadInput("Nothing was changed: both memories must be on, inside Agent Zero.")
        transfer = self.transfer
        tally = (
            transfer.import_builtin_memory(owner, report, watch) if transfer.has_builtin_memory() else Tally()
        )
        if tally.faults:
            raise Problem(
                f"{tally} A part of the built-in memory could not be read, so nothing was switched off."
            )
        _mark(self._done)
        return tally

    def decline(self) -> None:
        """Leave the built-in memory on, or put it back. What was imported stays."""
        _mark(self._declined)
        self._done.unlink(missing_ok=True)

    @property
    def _done(self) -> Path:
        return self.transfer.store.folder / "took-over"

    @property
    def _declined(self) -> Path:
        return self.transfer.store.folder / "take-over-declined"


def _mark(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with replacing(path):
            pass
    except OSError as error:
        raise Problem(f"Nothing was switched: {path} cannot be written ({error.strerror}).") from None
