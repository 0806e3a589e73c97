"""What `demo --serve` shows: the example chats, and some of every other kind of entry."""

from ..base.model import Scope
from ..base.paths import PLUGIN_DIR
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..settings.resolve import Layer, resolve
from ..work.handoff_text import Change, Step
from .shell import say

_NOTES = (
    ("goal", "Ship the Juniper release before the end of the quarter."),
    ("decision", "We deploy on Tuesdays, never on Fridays."),
    ("preference", "I prefer short answers, with the command first."),
)
_LESSONS = (
    "gotcha: CSV for spreadsheets - write a byte order mark, or umlauts are mangled",
    "pattern: Backups - restore one into a scratch database before trusting the job",
)
_HANDOFF = Change(
    "Move the staging backups off the host",
    phase="implementing",
    tried=(
        Step("fail", "Copying with scp from the timer: the service account has no key"),
        Step("success", "Pulling with rsync from the backup server"),
    ),
    checkpoint="The nightly dump arrives on the backup server.",
    next_steps=("Restore one dump as a test", "Alert when a dump is older than a day"),
    files=("ops/backup.timer",),
)


def fill(memory: Memory) -> None:
    caller = Caller(Scope(), resolve([Layer("demo", {"endpoint": "embedded", "embeddings": "off"})], {}))
    memory.transfer.import_paths(caller, [PLUGIN_DIR / "examples"], say)
    notes = [memory.remember(caller, text, note_type).note for note_type, text in _NOTES]
    memory.edits.pin(caller, notes[-1].key, True)
    for lesson in _LESSONS:
        memory.work.add_lesson(caller, lesson)
    memory.work.begin_handoff(caller, _HANDOFF)
