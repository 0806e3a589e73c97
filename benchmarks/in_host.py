"""Times whole turns in a real Agent Zero with the plugin and in one without it, for speed.py.

The hosts run side by side and take turns, with a scripted model that answers at once. With embeddings, the
host's own model embeds each request.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import generated

from support.real_host import LOCAL_EMBEDDING, Installation, RealHost
from support.scripted_model import ScriptedModel

TURNS_A_CHAT = 5
# A person reads the answer, or types the first message, for longer than this.
PAUSE = 0.3


def turns(cache: Path, fill: Callable[[Path], object], chats: int, embeddings: bool) -> list[list[float]]:
    """Return the seconds of each turn with the plugin, and without. `fill` makes the data folder."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder, model = Path(scratch), stack.enter_context(closing(ScriptedModel()))
        (cache := cache / "host").mkdir(exist_ok=True)
        installation = Installation(os.environ["A0_DIR"], os.environ["A0_PYTHON"], cache)
        python = installation.overlay(folder / "overlay", with_packages=True)
        own = RealHost(installation, folder / "own", python, model)
        hosts = [own, RealHost(installation, folder / "bare", python, model, plugin=False)]
        fill(own.data)
        if embeddings:
            own.use(embedding="local")
            generated.add_vectors(own.data, f"huggingface/{LOCAL_EMBEDDING}")
        # Or the store's first commits would wait for the whole copy to reach the disk.
        os.sync()
        for host in hosts:
            host.write_secrets(DB_PASSWORD="an-invented-secret")
            stack.callback(host.kill)
            host.start()
        language = generated.Language()
        _chat(hosts, language, model)
        _wait_until_idle(own)
        timed = [_chat(hosts, language, model) for _ in range(chats)]
        if not any("<memory-recall>" in prompt.text for prompt in model.prompts):
            sys.exit(f"The plugin recalled nothing: {own.notices()}")
        return [[seconds for chat in timed for seconds in chat[at]] for at in range(len(hosts))]


def _chat(hosts: list[RealHost], language: generated.Language, model: ScriptedModel) -> list[list[float]]:
    model.reset()
    times: dict[RealHost, list[float]] = {host: [] for host in hosts}
    opened = {host: host.new_chat() for host in hosts}
    for _ in range(TURNS_A_CHAT):
        text = language.request()
        for host in language.random.sample(hosts, len(hosts)):
            time.sleep(PAUSE)
            begun = time.perf_counter()
            host.say(opened[host], text)
            times[host].append(time.perf_counter() - begun)
    return list(times.values())


def _wait_until_idle(host: RealHost) -> None:
    """Wait for what a host does once after its start, such as checking the store and loading its model."""
    before, ticks = -100, 0
    while ticks - before > 10:
        time.sleep(2)
        fields = Path(f"/proc/{host.pid}/stat").read_text().rpartition(")")[2].split()
        before, ticks = ticks, int(fields[11]) + int(fields[12])
