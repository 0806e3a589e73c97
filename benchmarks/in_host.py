"""Measures the hooks inside a real Agent Zero, against a baseline that calls Honcho's SDK in the hook.

    A0_DIR=... A0_PYTHON=... HONCHO_TEST_URL=... ./run python benchmarks/in_host.py [--entries 1000000]

A hook is timed whole, as the host calls it, on the host's own loop and with the workers running. The
baseline keeps one client and, for each message, gets the peer, gets the session and adds the message.
It runs on a temporary copy of the host, with a scripted model, and on Linux only.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from honcho_memory.helpers.base.model import MESSAGE, Entry, Scope, new_key
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.store.store import Store, add

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.drivers import drive
from support.faults import FaultyProxy
from support.real_host import Installation, RealHost, wait_until
from support.scripted_model import ScriptedModel

TIMING = """
    import asyncio, inspect, time
    from agent import AgentContext
    from helpers import extension
    context = AgentContext.get(input["chat"])
    agent = context.agent0

    async def timed(point, **arguments):
        found = extension._get_extension_classes(point, agent)
        ours = [kind for kind in found if "honcho" in kind.__module__]
        begun = time.perf_counter()
        for kind in ours:
            if inspect.isawaitable(result := kind(agent=agent).execute(**arguments)):
                await result
        return 1000 * (time.perf_counter() - begun)

    async def measure():
        times = {"message": [], "answer": [], "briefing": [], "baseline": []}
        if input["url"]:
            from honcho import Honcho
            client = Honcho(base_url=input["url"], workspace_id=input["workspace"] + "-baseline")
        for number in range(input["turns"]):
            text = f"Please move the staging database to port {6000 + number}, and update the deploy notes."
            context.data["_honcho_arrivals"] = {False: ("owner", text)}
            content = {"content": {"user_message": text}}
            times["message"].append(await timed("hist_add_before", content_data=content, ai=False))
            await asyncio.sleep(0.15)
            times["briefing"].append(await timed("system_prompt", system_prompt=[], loop_data=None))
            result = {"result": f"Done. {text} " * 4, "exception": None}
            times["answer"].append(await timed("_functions/agent/Agent/monologue/end", data=result))
            await asyncio.sleep(0.15)
            if input["url"] and number % 4 == 0:
                begun = time.perf_counter()
                message = client.peer("user").message(text)
                client.session("baseline").add_messages([message])
                times["baseline"].append(1000 * (time.perf_counter() - begun))
        return times

    return await context.run_task(measure).result()
"""


def p95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


def fill(host: RealHost, start: int, end: int) -> None:
    store = Store(host.data, Notices(print))
    for batch in range(start, end, 5000):
        with store.writing() as db:
            for number in range(batch, min(end, batch + 5000)):
                when, text = 1.7e9 + number, f"filler w{number % 5003} w{number % 97}"
                add(db, Entry(new_key(when), MESSAGE, text, when, Scope(chat=f"old-{number // 20}")), None)


def hooks(host: RealHost, server: FaultyProxy, label: str, turns: int) -> None:
    chat = host.new_chat()
    host.say(chat, "Warm up the staging database")
    time.sleep(5)
    times = drive(host, "timing", TIMING, chat=chat, turns=turns, url=server.url, workspace=server.workspace)
    baseline = median(times.pop("baseline"))
    print(f"{label}: the baseline takes {baseline:.1f} ms a message")
    for name, found in times.items():
        ratio = "" if name == "briefing" else f", {baseline / median(found):.0f} times faster"
        print(f"  {name:<9} p50 {median(found):.3f} ms, p95 {p95(found):.3f} ms{ratio}")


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
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--hooks-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, FaultyProxy(os.environ["HONCHO_TEST_URL"]) as server:
        folder, model = Path(scratch), ScriptedModel()
        installation = Installation(os.environ["A0_DIR"], os.environ["A0_PYTHON"], folder)
        python = installation.overlay(folder / "overlay", with_packages=True)
        bare = RealHost(installation, folder / "bare", python, model, plugin=False)
        host = RealHost(installation, folder / "host", python, model)
        host.write_config(url=server.url, workspace=server.workspace, embeddings="off")
        host.write_secrets(DB_PASSWORD="an-invented-secret")
        try:
            fill(host, 0, 1000)
            host.start()
            if not options.hooks_only:
                # The first start compiles bytecode, which leaves memory behind.
                host.restart()
                for name, each in (("without the plugin", bare.start()), ("with the plugin", host)):
                    memory, cpu, asked = at_rest(each, server, 65)
                    print(f"idle for 65 s {name}: {memory:.0f} MB, {cpu:.2f} s of CPU, {asked} requests")
                bare.kill()
                requests_per_turn(host, server)
            hooks(host, server, "1,000 entries", options.turns)
            if not options.hooks_only:
                hung_turns(host, server)
                host.stop()
                fill(host, 1000, options.entries)
                hooks(host.start(), server, f"{options.entries:,} entries", options.turns)
        finally:
            bare.kill()
            host.kill()
            model.close()


if __name__ == "__main__":
    main()
