import json
import secrets
from datetime import UTC, datetime

import pytest


class SavedChat:
    """Builds a chat.json as the host does. tests/real_host/test_import.py reads the host's own."""

    def __init__(self, rig, name, **data):
        self.rig, self.name, self.data = rig, name, data
        self.created, self.guid = rig.now, secrets.token_hex(8)
        self.log, self.history, self.more = [], [], {}
        self.answer("Hello! How can I help?")

    def logged(self, kind, text, name=None, heading="", agentno=0, **kvps):
        self.rig.now += 1
        item = {"id": name, "type": kind, "heading": heading, "content": text, "kvps": kvps}
        self.log.append(item | {"timestamp": self.rig.now, "agentno": agentno})
        return self

    def told(self, content, ai=False, name=None):
        self.history.append({"id": name or secrets.token_hex(8), "ai": ai, "content": content})
        return self

    def ask(self, text, shape="user_message"):
        cut = (
            text if len(text) <= 15_000 else f"{text[:4400]}\n\n<< 99 Characters hidden >>\n\n{text[-9000:]}"
        )
        return self.logged("user", cut).told({shape: text})

    def answer(self, text):
        name = secrets.token_hex(8)
        call = {"thoughts": ["A private thought."], "tool_name": "response", "tool_args": {"text": text}}
        self.logged("response", text, name, "A0: Responding", finished=True)
        return self.told(json.dumps(call), True, name)

    def turn(self, request, answer, live=False):
        self.ask(request)
        if live:
            self.rig.say(request, self.name)
            self.data["honcho_memory"] = {
                "ids": [*self.data.get("honcho_memory", {}).get("ids", []), self.name]
            }
        self.answer(answer)
        if live:
            self.rig.say(answer, self.name, "assistant")
        return self

    def branch(self, name):
        child = SavedChat(self.rig, name, **self.data)
        child.guid, child.log, child.history = self.guid, list(self.log), list(self.history)
        return child

    def save(self, file="chat.json"):
        history = {"bulks": [], "topics": [{"summary": "", "messages": self.history}], "current": {}}
        chat = {
            "id": self.name,
            "created_at": datetime.fromtimestamp(self.created, UTC).isoformat(),
            "type": "user",
            "agents": [{"number": 0, "history": json.dumps(history)}],
            "agent_profile": "agent0",
            "log": {"guid": self.guid, "logs": self.log},
            "data": self.data,
        }
        path = self.rig.usr / "chats" / self.name / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(chat | self.more))
        return path


@pytest.fixture
def rig(make_machine):
    return make_machine()


@pytest.fixture
def other(make_machine, rig):
    """A second machine."""
    return make_machine()


@pytest.fixture
def chat(rig):
    return lambda name="c1", **data: SavedChat(rig, name, **data)


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes, or records as JSON Lines."""

    def write(content, name="in.jsonl"):
        if isinstance(content, list):
            content = "".join(f"{json.dumps(record)}\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
