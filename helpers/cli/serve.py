"""Defines the commands serve and demo, which show a memory without Agent Zero."""

import json
import signal
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import click

from ..base import completions
from ..base.errors import Problem
from ..base.model import DAY, USER, Scope
from ..base.paths import PLUGIN_DIR
from ..base.writer import Writer
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..notes.write_ups import summary
from ..settings.resolve import Layer, resolve
from ..setup import assets
from ..work.handoffs import Change, Step
from .app import App, say, say_notice, show

# Whatever the user has set up, the demo sends nothing to Honcho.
_OFFLINE = {"endpoint": "embedded", "embeddings": "off"}
#: Each in a chat of its own, so many days ago.
_SAID = (
    (42, "push it. oh and don't ever force-push, also I'm on NixOS"),
    (35, "Add a nightly backup. The staging database runs on port 5432."),
    (21, "Book a table for Friday. I can't stand coriander."),
    (16, "My sister Dana is two years sober next month. Help me write her a card."),
    (12, "The backup disk cost me 89 euros. Which file system should it get?"),
    (9, "There was a clash, so we moved the staging database to port 6543."),
    (3, "Paid 34 euros for the disk's case. How do I fit it?"),
)
_ASKED = (
    ("A correction wins.", "Which port does the staging database use?"),
    ("An unrelated request gets nothing.", "Write a haiku about autumn."),
)
_FOR_A_MODEL = (
    ("A person has a page.", "Suggest a present for my sister."),
    ("Amounts are added up.", "How much have I spent in total?"),
)
_WITHOUT_A_MODEL = (
    "No model was used: plain wordings made those notes, and the rest was found by its words. A model also "
    "notes what is said in passing, keeps a page for each person and project, replaces what has changed, and "
    f"keeps an agenda and totals. Set {completions.NAME} and {completions.URL} to see it."
)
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

_port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port on 127.0.0.1; by default, any free one.",
)


@click.command()
@_port_option
@click.pass_obj
def serve(app: App, port: int) -> None:
    """Show the dashboard and the settings in a browser, on this machine only."""
    with closing(app.open(background=True)) as memory:
        memory.upkeep.run_now()
        _serve(memory, port)


@click.command()
@click.option("--serve", "in_browser", is_flag=True, help="Show examples in the dashboard instead.")
@_port_option
def demo(in_browser: bool, port: int) -> None:
    """Play a few weeks of chats in a temporary store, and print what the model is then told."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(_OFFLINE))
        if not in_browser:
            _play(Path(folder))
            return
        with closing(Memory(Path(folder), say_notice)) as memory:
            add_examples(memory)
            say("The examples are in a temporary store, which is deleted when this stops.")
            _serve(memory, port)


def add_examples(memory: Memory) -> None:
    """Store the example chats, and some of every other kind of entry."""
    caller = _offline_caller()
    memory.transfer.import_paths(caller, [PLUGIN_DIR / "examples"], say)
    notes = [memory.remember(caller, text, note_type).note for note_type, text in _NOTES]
    memory.edits.pin(caller, notes[-1].key, True)
    for lesson in _LESSONS:
        memory.work.add_lesson(caller, lesson)
    memory.work.begin_handoff(caller, _HANDOFF)


def _offline_caller(chat: str = "") -> Caller:
    return Caller(Scope(chat=chat), resolve([Layer("demo", _OFFLINE)], {}))


def _play(folder: Path) -> None:
    now = today = time.time()
    caller = _offline_caller("today")
    with closing(Memory(folder, say_notice, background=False, clock=lambda: now)) as memory:
        for days, text in _SAID:
            now = today - days * DAY
            memory.record(_offline_caller(f"day-{days}"), USER, text)
            show(f"{days:>2} days ago, you: {text}")
        now = today
        if writer := completions.configured():
            _write_up(memory, caller, writer)
        show(f"\nThis opens today's chat:\n\n{memory.reader.load(caller).block.text}")
        for claim, question in (*_ASKED, *(_FOR_A_MODEL if writer else ())):
            block = memory.reader.recall(caller, question, caller.settings.recall_tokens)
            show(f'\n{claim} You: "{question}"\n\n{block.text or "(nothing is added)"}')
        if not writer:
            show(f"\n{_WITHOUT_A_MODEL}")


def _write_up(memory: Memory, caller: Caller, writer: Writer) -> None:
    say(f"{writer.name} takes its trial and reads these examples. That can take a minute or two.")
    done = list(memory.write_ups.write_all(writer))
    show("\n".join(["", *(each.weakness for each in done if each.weakness), summary(done)]))
    for subject, page in memory.about(caller).items():
        show("\n  ".join([subject, *(known.note.text for known in page)]))


def _serve(memory: Memory, port: int) -> None:
    # Imported late: the demo and --help need no Flask.
    from ..web.console import Console

    try:
        assets.install()
    except Problem as problem:
        say(str(problem))
    with closing(Console(memory, port)) as console, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        memory.wake()
        say("Open this link. Whoever has it, on this machine, can read and change memory. Ctrl+C stops.")
        show(console.link)
        console.run()
