"""Prints the processor time of each feature on a store, and on one that has ten times as much of everything.

    ./run python benchmarks/growth.py [--notes 200] [--chats usual] [--script latin] [WORD ...]

With words, it measures only the rows whose names hold one of them. For each note a store has ten messages,
for two notes a lesson or a solution, and for ten a handoff. Chat commands and tools run in the tests'
stand-in host. Its workers are stopped, and their work has rows of its own.
"""

import argparse
import io
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from honcho_memory import Memory, Origin
from honcho_memory.helpers.base.checkout import Checkout
from honcho_memory.helpers.base.handoff import with_parts
from honcho_memory.helpers.base.model import ASSISTANT, HANDOFF, LESSON, USER, Entry, Scope
from honcho_memory.helpers.base.step import Step
from honcho_memory.helpers.cli.main import main as command_line
from honcho_memory.helpers.coding.event import CALL, PROMPT, START, STOP, TOOL, Event
from honcho_memory.helpers.coding.events import Events
from honcho_memory.helpers.store import entries, written
from honcho_memory.helpers.work.handoffs import Change

sys.path += [str(Path(__file__).parent), str(Path(__file__).parents[1] / "tests")]

import generated

from support import writing
from support.fake_host import FakeHost

#: How many messages a chat has, and how many sentences an answer.
CHATS = {"usual": (20, 1), "tiny": (2, 1), "huge": (10**9, 1), "long-answers": (20, 25)}
#: Each script's first letter, its number of letters, and a word's. Chinese is written without spaces.
SCRIPTS = {
    "latin": ("a", 26, 6),
    "russian": ("а", 32, 7),
    "arabic": ("ب", 19, 5),
    "chinese": ("乐", 3_000, 2),
}


class Language(generated.Language):
    def __init__(self, script: str) -> None:
        super().__init__()
        first, size, length = SCRIPTS[script]
        letters, weights = [chr(ord(first) + n) for n in range(size)], [1 / (n + 10) for n in range(size)]
        self.is_dense = script == "chinese"
        if script != "latin":
            drawn = iter(self.random.choices(letters, weights, k=length * len(self.vocabulary)))
            self.vocabulary = ["".join(islice(drawn, length)) for _ in self.vocabulary]

    def sentence(self, length: int) -> str:
        return "".join(self.words(length)) if self.is_dense else super().sentence(length)


def fill(folder: Path, language: Language, notes: int, chats: str) -> None:
    """Fill a data folder. The later half of the messages is not written up."""
    (length, sentences), say, said = CHATS[chats], language.sentence, []
    for number, message in enumerate(language.messages(10 * notes)):
        more = [f"{say(12)}." for _ in range(sentences - 1) if message.role == ASSISTANT]
        scope = Scope(chat=f"chat-{number // length}")
        said.append(replace(message, scope=scope, text=" ".join([message.text, *more])))
    made = [language.note(number, said[4 * number]) for number in range(notes)]
    for number in range(notes // 2):
        data = {"id": f"S{number + 1:03d}", "uses": number % 40}
        data |= {"drawn": "solution", "error": f"ValueError: {say(4)}"} if number % 2 else {}
        role, text = ASSISTANT if number % 2 else USER, f"{say(2)} - {say(8)}"
        made.append(Entry(f"lesson-{number}", LESSON, text, generated.NOW, Scope(), role, data=data))
    for number in range(notes // 10):
        handoff = Entry(f"hf-{number:07x}", HANDOFF, "", generated.NOW, Scope())
        made.append(with_parts(handoff, Change(say(3), checkpoint=say(8)).parts()))
    with closing(Memory(folder, print, background=False)) as memory:
        with memory.store.writing() as db:
            entries.add_all(db, [*said, *made])
            written.mark(db, (each.key for each in said[: len(said) // 2]), written.NOTED)
        memory.indexing.read_all(lambda progress: None)
        memory.upkeep.run_now()


def rows(host: FakeHost, memory: Memory, language: Language) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield the name of each row, and its work. One row may go on from what the row before has done."""
    chat, say, caller, events = host.chat(), language.sentence, memory.caller(Origin()), Events(memory)
    keys, ask = (f"note{number}" for number in range(20, 200)), chat.command
    model = writing.Model(*[partial(_three_changes, say)] * 100).writer

    def run(*arguments: object) -> None:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as told:
            assert not command_line(["--data", str(host.data), *map(str, arguments)]), told.getvalue()

    def hook(kind: str, **fields: object) -> None:
        events.answer(Event(kind, Checkout(""), agent="claude-code", session="s", key=say(3), **fields))
        events.settle()

    def fresh(name: str, **arguments: object) -> str:
        return events.answer(Event(CALL, Checkout(""), text=name, arguments=arguments)).context

    yield "chat: a first turn", lambda: host.chat().say(language.request())
    yield "chat: a later turn", lambda: chat.say(language.request())
    yield "chat: /remember", lambda: ask(f"/remember {say(8)}")
    yield "chat: /about", lambda: ask("/about")
    yield "chat: /about WORDS", lambda: ask(f"/about {language.words(1)[0]}")
    yield "chat: /about history", lambda: ask("/about history")
    yield "chat: /about undo", lambda: ask(f"/about undo {next(keys)}")
    yield "chat: /reload-memory", lambda: ask("/reload-memory")
    yield "chat: /lessons", lambda: ask("/lessons")
    yield "chat: /lessons add", lambda: ask(f"/lessons add {say(8)}")
    yield "chat: /handoffs", lambda: ask("/handoffs")
    yield "chat: /honcho-status", lambda: ask("/honcho-status")
    yield "chat: /honcho-session list", lambda: ask("/honcho-session list")
    rare = iter(language.vocabulary[2_000:])
    yield "chat: /forget WORDS, its preview", lambda: ask(f"/forget {next(rare)}")
    yield "chat: /forget entry, confirmed", lambda: (ask(f"/forget entry {next(keys)}"), ask("/forget yes"))
    yield "tool: search", lambda: chat.tool("honcho_search", query=say(4))
    yield "tool: save a note", lambda: chat.tool("honcho_remember", text=say(8))
    yield "tool: correct a note", lambda: chat.tool("honcho_remember", text=say(8), replaces=next(keys))
    yield "tool: begin a handoff", lambda: chat.tool("honcho_handoff", action="begin", title=say(3))
    yield "hook: a session's start", lambda: hook(START)
    yield "hook: a prompt and its answer", lambda: (hook(PROMPT, text=say(8)), hook(STOP, text=say(30)))
    failure = Step("", "Bash", "pytest", f"ValueError: {say(4)}", failed=True)
    yield "hook: a failed step", lambda: hook(TOOL, step=failure, activities=(("ran", "pytest", "failed"),))
    yield "MCP: search", lambda: fresh("honcho_search", query=say(4))
    yield "MCP: save a note", lambda: fresh("honcho_remember", text=say(8))
    yield "Python: record", lambda: (memory.record(caller, USER, say(12)), memory.store.fold())
    yield "Python: correct a note", lambda: memory.remember(caller, say(8), replaces=next(keys))
    yield "Python: edit a note", lambda: memory.edits.reword(caller, next(keys), say(8))
    yield "Python: a write-up's estimate", lambda: memory.write_ups.estimate(lambda scope: model)
    yield "background: the housework", memory.upkeep.run_now
    written_up = memory.write_ups.write_all(model)
    yield "background: one write-up", lambda: next(written_up, None)
    yield "command: remember", lambda: run("remember", say(8))
    yield "command: search", lambda: run("search", say(4))
    yield "command: status", lambda: run("status")
    yield "command: about (all)", lambda: run("about")
    yield "command: export (all)", lambda: run("export", host.root / "export.jsonl")
    yield "command: snapshots make (all)", lambda: run("snapshots", "make")
    vaults = (str(host.root / f"vault-{number}") for number in range(100))
    yield "command: a new vault (all)", lambda: (host.configure(vault_path=next(vaults)), run("vault"))
    yield (
        "background: the vault, after a note",
        lambda: (memory.remember(caller, say(8)), memory.vaults.tend()),
    )


def _three_changes(say: Callable[[int], str], request: str) -> str:
    """Answer a write-up as a model might: replace one of the notes shown, and add two."""
    said = [line["user"][:30] for line in writing.lines(request) if "message" in line]
    changes = [writing.replace("", said[0], say(8)), *(writing.add(each, say(8)) for each in said[1:3])]
    return writing.answer(request, changes)


def seconds(work: Callable[[], object]) -> float:
    begun = time.process_time()
    work()
    return time.process_time() - begun


def measure(notes: int, options: argparse.Namespace) -> dict[str, float]:
    """Return the median seconds of each row. The first run of a row only warms it up."""
    language, found = Language(options.script), {}
    with tempfile.TemporaryDirectory() as root, FakeHost(Path(root)) as host:
        host.configure(endpoint="embedded", embeddings="off", lessons_per_level=2_000)
        fill(host.data, language, notes, options.chats)
        host.command("/honcho-status")
        host.memory.upkeep.stop_workers()
        with closing(Memory(host.data, lambda notice: None, background=False)) as memory:
            for name, work in rows(host, memory, language):
                if any(word in name for word in options.words):
                    found[name] = median([seconds(work) for _ in range(1 + options.repeats)][1:])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*", default=[""], metavar="WORD")
    parser.add_argument("--notes", type=int, default=200, help="in the smaller store")
    parser.add_argument("--chats", choices=CHATS, default="usual")
    parser.add_argument("--script", choices=SCRIPTS, default="latin")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    small, large = (measure(notes, options) for notes in (options.notes, 10 * options.notes))
    print(f"{'':<40}{'ms':>9}{'ten times':>11}{'ratio':>7}")
    for name, own in small.items():
        print(f"{name:<40}{1000 * own:9.1f}{1000 * large[name]:11.1f}{large[name] / own:7.1f}")


if __name__ == "__main__":
    main()
