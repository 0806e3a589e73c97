"""Plays a coding agent: it runs the hook's command with payloads in the documented form."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.coding.events import Events
from honcho_memory.helpers.coding.payloads import Listener


class Hooks:
    """The hooks' worker, in this process."""

    def __init__(self, memory):
        self.events = Events(memory)
        self.listener = Listener(self.events.answer)

    def __call__(self, payload, agent="claude-code"):
        self.reply = self.listener.answer(f"{agent}\0\0{json.dumps(payload)}".encode())
        self.events.settle()
        return context_of(self.reply)


def run_hook(data, payload, *options):
    command = [sys.executable, PLUGIN_DIR / "execute.py", "--data", data, "hook", *options]
    sent = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    done = subprocess.run(command, input=sent, capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    return context_of(done.stdout)


def context_of(reply):
    return json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def payload(event, cwd, session="s1", **fields):
    return {
        "hook_event_name": event,
        "session_id": session,
        "cwd": str(cwd),
        "transcript_path": None,
    } | fields


def workers(data):
    return [int(path.read_text().split()[-1]) for path in data.glob("hooks/worker-????????")]


def end_workers(data):
    for worker in workers(data):
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
