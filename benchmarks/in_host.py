"""Times whole turns in a real Agent Zero, against a host without the plugin and one with the built-in memory.

    A0_DIR=... A0_PYTHON=... ./run python benchmarks/in_host.py [--embeddings] [--honcho]

The hosts run side by side and take turns, with a scripted model that answers at once. The store has 100,000
generated entries, of which 2,000 are notes. With --embeddings the host's own model embeds each request, and
the stored vectors are random, which costs a search the same. --honcho needs HONCHO_TEST_URL, and measures
requests, an idle host and a hung server instead. It runs on Linux only.
"""

import argparse
import os
import random
import runpy
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from statistics import median

from honcho_memory import Memory
from honcho_memory.helpers.base.model import AUTHOR, NOTE, NOTICED
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.store import vectors
from honcho_memory.helpers.store.store import Store, add

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.faults import FaultyProxy
from support.real_host import LOCAL_EMBEDDING, Installation, RealHost, wait_until
from support.scripted_model import ScriptedModel

LANGUAGE = runpy.run_path(str(Path(__file__).with_name("recall_speed.py")))["Language"]()
TURNS_A_CHAT = 8


def fill(folder: Path, count: int, *, embeddings: bool) -> None:
    store, types = Store(folder, Notices(print)), ("fact", "preference", "decision", "identity", "rule")
    with store.writing() as db:
        for number, entry in enumerate(LANGUAGE.messages(count)):
            if number % 50 == 0:
                entry = replace(entry, kind=NOTE, data={AUTHOR: NOTICED, "type": types[number // 50 % 5]})
            add(db, entry, None)
        if embeddings:
            ids = [passage for (passage,) in db.execute("SELECT id FROM passages")]
            vectors.put(db, f"huggingface/{LOCAL_EMBEDDING}", 384, ((i, random.randbytes(384)) for i in ids))
            vectors.mark_done(db, f"huggingface/{LOCAL_EMBEDDING}", max(ids))
    with closing(Memory(folder, print, background=False)) as memory:
        memory.upkeep.embed_all()


def whole_turns(hosts: dict[str, RealHost], model: ScriptedModel, chats: int) -> None:
    """The first chat warms each host up. After a turn, a host's background work has a moment to end."""
    times: dict[str, list[float]] = {name: [] for name in hosts}
    calls, recalled = dict.fromkeys(hosts, 0), 0
    for number in range(chats + 1):
        opened = {name: host.new_chat() for name, host in hosts.items()}
        for _ in range(TURNS_A_CHAT):
            text = LANGUAGE.sentence(random.randint(2, 8))
            for name in random.sample(sorted(hosts), len(hosts)):
                model.reset()
                begun = time.perf_counter()
                hosts[name].say(opened[name], text)
                if number:
                    times[name].append(1000 * (time.perf_counter() - begun))
                    calls[name] += len(model.requests) - 1
                    recalled += "<memory-recall>" in model.last_prompt()
                time.sleep(0.25)
    bare = times["without memory"]
    for name, found in times.items():
        ratios = [own / other for own, other in zip(found, bare, strict=True)]
        print(
            f"{name:<20}{median(found):6.0f} ms, ratio {median(ratios):.3f}; a chat's first turn"
            f" {median(ratios[::TURNS_A_CHAT]):.3f}; {calls[name] / len(found):.2f} more model calls a turn"
        )
    print(f"{recalled} of {len(bare)} turns recalled something")


def requests_per_turn(host: RealHost, server: FaultyProxy) -> None:
    chat = host.new_chat()
    host.say(chat, "Warm up the staging database")
    wait_until(lambda: server.texts(f"chat-{chat}"))
    server.requests.clear()
    for turn in range(40):
        host.say(chat, f"What about the staging database, step {turn}?")
        wait_until(lambda turn=turn: len(server.texts(f"chat-{chat}")) == 2 * turn + 4)
    print(f"requests per turn, over 40 turns: {len(server.requests) / 40:.2f}")


def hung_turns(host: RealHost, server: FaultyProxy) -> None:
    """Two chats take turns. Their projects' settings differ only in the endpoint."""
    chats = {}
    for name, endpoint in (("hung", "self-hosted"), ("alone", "embedded")):
        host.post("projects", {"action": "create", "project": {"name": name, "title": name}})
        settings = f'{{"endpoint": "{endpoint}", "url": "{server.url}", "workspace": "{server.workspace}"}}'
        host.add_file(f"usr/projects/{name}/.a0proj/plugins/honcho_memory/config.json", settings)
        chats[name] = host.new_chat()
        host.post("projects", {"action": "activate", "context_id": chats[name], "name": name})
    server.fault = lambda request: "hang"
    times: dict[str, list[float]] = {name: [] for name in chats}
    for turn in range(70):
        for name in sorted(chats, reverse=turn % 2 == 1):
            begun = time.perf_counter()
            host.say(chats[name], f"What about the staging database, step {turn}?")
            times[name].append(1000 * (time.perf_counter() - begun))
    hung, alone = (median(times[name][10:]) for name in chats)
    print(f"a turn with Honcho hung: {hung:.0f} ms, without Honcho {alone:.0f} ms, ratio {hung / alone:.3f}")
    server.mend()


def at_rest(host: RealHost, server: FaultyProxy, seconds: int) -> tuple[float, float, int]:
    """After ten turns: megabytes in memory, then CPU seconds and requests while idle."""
    chat = host.new_chat()
    for turn in range(10):
        host.say(chat, f"What about the staging database, step {turn}?")
    time.sleep(10)

    def cpu() -> float:
        fields = Path(f"/proc/{host.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before, asked = cpu(), len(server.requests)
    time.sleep(seconds)
    pages = int(Path(f"/proc/{host.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6, cpu() - before, len(server.requests) - asked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--chats", type=int, default=8)
    parser.add_argument("--embeddings", action="store_true")
    parser.add_argument("--honcho", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder, model = Path(scratch), stack.enter_context(closing(ScriptedModel()))
        installation = Installation(os.environ["A0_DIR"], os.environ["A0_PYTHON"], folder)
        python = installation.overlay(folder / "overlay", with_packages=True)

        def made(name: str, *, is_embedding: bool = False, **kind: bool) -> RealHost:
            host = RealHost(installation, folder / name, python, model, **kind)
            host.use(embedding="local" if is_embedding else "none")
            stack.callback(host.kill)
            return host

        bare, host = made("bare", plugin=False), made("host", is_embedding=options.embeddings)
        host.write_secrets(DB_PASSWORD="an-invented-secret")
        bare.write_secrets(DB_PASSWORD="an-invented-secret")
        fill(host.data, options.entries, embeddings=options.embeddings)
        if not options.honcho:
            builtin = made("builtin", is_embedding=True, plugin=False, builtin_memory=True)
            hosts = {"without memory": bare, "with the plugin": host, "built-in memory": builtin}
            whole_turns({name: each.start() for name, each in hosts.items()}, model, options.chats)
            return
        server = stack.enter_context(FaultyProxy(os.environ["HONCHO_TEST_URL"]))
        host.write_config(url=server.url, workspace=server.workspace)
        # The first start compiles bytecode, which leaves memory behind.
        host.start().restart()
        for name, each in (("without the plugin", bare.start()), ("with the plugin", host)):
            memory, cpu, asked = at_rest(each, server, 65)
            print(f"idle for 65 s {name}: {memory:.0f} MB, {cpu:.2f} s of CPU, {asked} requests")
        bare.kill()
        requests_per_turn(host, server)
        hung_turns(host, server)


if __name__ == "__main__":
    main()
