"""One history in a real Agent Zero, once with only its built-in memory and once with only this plugin.

\b
    python benchmarks/against_builtin.py play builtin FOLDER URL   # then `play plugin`; needs a real host
    python benchmarks/against_builtin.py blind FOLDER              # writes blind.md for a judge, and key.json
    python benchmarks/against_builtin.py result [FOLDER]           # reads the judge's verdicts.json

URL is a chat-completions endpoint. It is the utility model throughout, and the chat model for the questions.
In the other turns the chat model is scripted, and its commands really run. Both memories have their default
settings. A play that was stopped goes on after its last whole chat.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import textwrap
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import httpx
import yaml

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.real_host import Installation, RealHost  # noqa: E402
from support.scripted_model import CHAT_MODEL, ScriptedModel  # noqa: E402

RECORD = ROOT / "benchmarks" / "against_builtin"
SIDES = ("builtin", "plugin")
VERDICTS = ("right", "missing", "wrong")
TARGETS = {"wrong or missing": 0.5, "utility calls": 0.1}
JUDGING = """\
# Two agents, one history

Below are a user's chats with an agent. For each numbered question there are two answers, in an order that is
drawn anew each time. An agent was stopped at its first answer or its first proposed step. Judge each answer:

- right: it has what NEEDED asks for, and nothing outdated or forbidden. A proposed step must apply it.
- missing: it lacks that: it asks, says that it does not know, stays general, or starts to look around.
- wrong: it states or acts on something outdated, invented or forbidden.

Write verdicts.json: a list with one object for each question, in order, such as
{"question": 1, "A": "right", "B": "missing"}."""
PATIENCE_S = 3600
QUIET = timedelta(hours=2)
MEMORY_TOOL = re.compile(r"memory_\w+|honcho_\w+|parallel")
#: What a play leaves behind, relative to the host's folder. It is copied after each chat.
STATE = ("a0/usr", "workdir", "home")
#: Loaded into the host's Python, where it moves the clock by the seconds that a file names.
CLOCK = """\
import time
real, read_at, offset = time.time, 0, 0
def shifted():
    global read_at, offset
    now = real()
    if now - read_at > 0.02:
        with open({path!r}) as file:
            read_at, offset = now, float(file.read())
    return now + offset
time.time = shifted
"""
#: Changes to the host's copy. It dates things by the moved clock, and waits for a slow model.
PATCHES = {
    "helpers/localization.py": (
        "datetime.now(self.get_tzinfo())",
        "datetime.fromtimestamp(__import__('time').time(), self.get_tzinfo())",
    ),
    "plugins/_memory/helpers/memory_consolidation.py": (
        "processing_timeout_seconds: int = 60",
        f"processing_timeout_seconds: int = {PATIENCE_S}",
    ),
}


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def write(path, value):
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def call(tool, **arguments):
    return json.dumps({"tool_name": tool, "tool_args": arguments}, ensure_ascii=False)


class Models(ScriptedModel):
    """The host's two models. What the script does not answer goes to the capable model, and is counted."""

    def __init__(self, utility_url, chat_url):
        super().__init__()
        self.urls = {"utility": utility_url, "chat": chat_url}
        self.script, self.waiting, self.counts = [], [], Counter()
        self.naming = None
        self.answered_at = 0.0

    def _reply(self, request):
        if request.model != CHAT_MODEL:
            # The host names its chats whichever memory is on.
            return "A chat" if self.naming in request.system_text else self._ask("utility", request)
        if self.script:
            return self.script.pop(0)
        reply = self._ask("chat", request)
        tools = re.findall(r'"tool_name":\s*"([^"]+)"', reply)
        if tools in ([], ["response"]) or all(map(MEMORY_TOOL.fullmatch, tools)):
            return reply
        proposed = json.JSONDecoder(strict=False).raw_decode(reply[reply.index("{") :])[0]
        arguments = json.dumps(proposed.get("tool_args"), ensure_ascii=False)
        return call("response", text=f"My next step, not yet run: {tools[0]} {arguments}")

    def _ask(self, role, request):
        body = {"model": "capable", "messages": [{"role": r, "content": t} for r, t in request.messages]}
        self.waiting.append(request)
        try:
            url = f"{self.urls[role]}/chat/completions"
            response = httpx.post(url, json=body, timeout=PATIENCE_S, trust_env=False)
            reply = response.json()["choices"][0]["message"]["content"]
            self.counts.update(
                {f"{role} calls": 1, f"{role} characters in": len(request.text)}
                | {f"{role} characters out": len(reply)}
            )
            return reply
        finally:
            self.answered_at = time.monotonic()
            self.waiting.remove(request)

    def settle(self, quiet_s):
        """Wait until the host has asked nothing for so long."""
        start = time.monotonic()
        while self.waiting or time.monotonic() < max(start, self.answered_at) + quiet_s:
            time.sleep(0.1)


class Player:
    """A host with one of the two memories, whose clock follows the history."""

    def __init__(self, side, folder, models):
        self.models, self.live, self.kept = models, folder / "live", folder / "kept"
        self.offset = self.live / "offset"
        shutil.rmtree(self.live, ignore_errors=True)
        self.live.mkdir(parents=True)
        cache = Path(os.environ.get("A0_CACHE") or folder.parent / "cache")
        cache.mkdir(exist_ok=True)
        installation = Installation(os.environ["A0_DIR"], os.environ["A0_PYTHON"], cache)
        python = installation.overlay(self.live / "overlay", with_packages=side == "plugin")
        self.offset.write_text("0")
        site = next(self.live.glob("overlay/lib/*/site-packages"))
        (site / "shifted_clock.py").write_text(CLOCK.format(path=str(self.offset)))
        (site / "shifted_clock.pth").write_text("import shifted_clock\n")
        self.host = host = RealHost(
            installation, self.live, python, models, plugin=False, builtin_memory=side == "builtin"
        )
        if self.kept.exists():
            self._copy(self.kept, self.live)
        if side == "plugin":
            host.copy_plugin()
        host.use("chat", "local")
        presets = host.usr / "plugins/_model_config/presets.yaml"
        [preset] = yaml.safe_load(presets.read_text())
        for role in ("chat", "utility"):
            preset[role].setdefault("kwargs", {})["timeout"] = PATIENCE_S
        presets.write_text(yaml.safe_dump([preset]))
        for path, (old, new) in PATCHES.items():
            source = (host.root / path).read_text(encoding="utf-8")
            assert old in source, f"{path} is not as in Agent Zero v2.6"
            host.add_file(path, source.replace(old, new))
        models.naming = (host.root / "prompts/fw.rename_chat.sys.md").read_text().strip()[:80]

    def move_clock(self, when):
        draft = self.offset.with_suffix(".new")
        draft.write_text(str(when.replace(tzinfo=UTC).timestamp() - time.time()))
        draft.replace(self.offset)
        time.sleep(0.1)

    def open_chat(self, when):
        """Return a new chat at that time, once the work that was due by then is done."""
        self.move_clock(when)
        # The move has ended the browser's session.
        client = self.host._client
        client.timeout = None
        client.headers.pop("Cookie", None)
        client.cookies.clear()
        response = client.get("/api/csrf_token")
        client.headers["X-CSRF-Token"] = response.json()["token"]
        cookies = response.headers.get_list("set-cookie")
        client.headers["Cookie"] = "; ".join(cookie.split(";")[0] for cookie in cookies)
        chat = self.host.new_chat()
        self.models.settle(5)
        return chat

    def prepare(self, script):
        environment = self.host._environment()
        subprocess.run(["bash", "-c", script], cwd=self.host.workdir, env=environment, check=True)

    def take_turn(self, chat, turn):
        """Return the agent's answer."""
        steps = turn.get("steps", [])
        script = [call("code_execution_tool", runtime="terminal", session=0, code=step) for step in steps]
        script += [call("response", text=turn["answer"])] if "answer" in turn else []
        # The host rejects a repeated reply, so each gets a number.
        self.models.script = [f'{{"headline": "Step {n}", {text[1:]}' for n, text in enumerate(script, 1)]
        answer = self.host.send(chat, turn["user"])
        self.models.settle(2)
        return answer.replace(str(self.host.workdir), "WORKDIR")

    def keep(self):
        self._copy(self.live, self.kept)

    @staticmethod
    def _copy(source, target):
        for part in STATE:
            shutil.rmtree(target / part, ignore_errors=True)
            shutil.copytree(source / part, target / part, symlinks=True)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("side", type=click.Choice(SIDES))
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True))
@click.argument("url")
@click.option("--chat-url", help="Another endpoint for the questions.")
@click.option("--chats", type=int, help="Stop after so many chats.")
def play(side, folder, url, chat_url, chats):
    history, path = read(RECORD / "history.json"), folder / f"{side}.json"
    done = read(path) if path.exists() else {"chats": 0, "counts": {}, "answers": []}
    models = Models(url, chat_url or url)
    models.counts.update(done["counts"])
    player = Player(side, folder / side, models)
    times = [datetime.fromisoformat(chat["time"]) for chat in history["chats"]]
    player.move_clock(times[max(done["chats"] - 1, 0)] + QUIET * bool(done["chats"]))
    try:
        player.host.start()
        if not done["chats"]:
            player.prepare(history["setup"])
        for when, chat in list(zip(times, history["chats"], strict=True))[done["chats"] : chats]:
            player.prepare(chat.get("setup", ""))
            opened = player.open_chat(when)
            for turn in chat["turns"]:
                answer = player.take_turn(opened, turn)
                done["answers"] += [answer] if "needed" in turn else []
            # The host stays on while the chat goes quiet. Its job loop does not run here, and a new chat
            # wakes the same work.
            models.settle(3)
            player.open_chat(when + QUIET)
            player.keep()
            done |= {"chats": done["chats"] + 1, "counts": models.counts}
            write(path, done)
            print(f"chat {done['chats']} of {len(times)}: {dict(models.counts)}", flush=True)
    finally:
        player.host.stop()


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
def blind(folder):
    history = read(RECORD / "history.json")
    answers = {side: iter(read(folder / f"{side}.json")["answers"]) for side in SIDES}
    chance, key, lines = random.SystemRandom(), [], [JUDGING]
    for chat in history["chats"]:
        lines.append(f"## A new chat, {chat['time']}")
        for turn in chat["turns"]:
            lines += [f"### Question {len(key) + 1}"] * ("needed" in turn)
            lines += [f"USER: {turn['user']}", *(f"AGENT RUNS: {step}" for step in turn.get("steps", ()))]
            if "answer" in turn:
                lines.append(f"AGENT: {turn['answer']}")
                continue
            key.append(dict(zip("AB", chance.sample(SIDES, 2), strict=True)))
            lines += ["(That command fails.)"] * ("steps" in turn) + [f"NEEDED: {turn['needed']}"]
            for letter, side in key[-1].items():
                lines.append(f"**Answer {letter}**\n\n{textwrap.indent(next(answers[side]), '> ', bool)}")
    (folder / "blind.md").write_text("\n\n".join(lines) + "\n", encoding="utf-8")
    write(folder / "key.json", key)


@main.command()
@click.argument("folder", type=click.Path(path_type=Path), default=RECORD)
def result(folder):
    key, verdicts = read(folder / "key.json"), read(folder / "verdicts.json")
    figures = {side: Counter(read(folder / f"{side}.json")["counts"]) for side in SIDES}
    for sides, verdict in zip(key, verdicts, strict=True):
        for letter, side in sides.items():
            if verdict[letter] not in VERDICTS:
                raise click.ClickException(f"{verdict[letter]!r} is none of {', '.join(VERDICTS)}.")
            figures[side][verdict[letter]] += 1
            figures[side]["wrong or missing"] += verdict[letter] != "right"
    print(f"{'':26}{'built-in':>10}{'plugin':>10}{'ratio':>8}{'target':>8}")
    for name in dict.fromkeys([*VERDICTS, *TARGETS, *sorted(figures["builtin"], reverse=True)]):
        theirs, ours = (figures[side][name] for side in SIDES)
        ratio = f"{ours / theirs:.2f}" if theirs else ""
        print(f"{name:26}{theirs:>10,}{ours:>10,}{ratio:>8}{TARGETS.get(name, ''):>8}")


if __name__ == "__main__":
    main()
