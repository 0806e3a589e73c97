"""A model provider on loopback that answers from a script and records what it is asked."""

import hashlib
import json
import math
import re
import threading
import uuid
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from honcho_memory.helpers.base.prompts import phrase
from honcho_memory.helpers.notes import trial

from .writing import PASSING

CHAT_MODEL = "scripted-chat"
UTILITY_MODEL = "scripted-utility"
EMBEDDING_MODEL = "scripted-embedding"
DEFAULT_ANSWER = "Understood."
_DIMENSIONS = 256


@dataclass(frozen=True)
class Reply:
    text: str
    delay: float = 0.0
    #: If set, the reply waits for a prompt whose latest message holds this text.
    when: str = ""


def prose(text, *, delay=0.0, when=""):
    return Reply(text, delay, when)


def tool_call(name, args=None, *, delay=0.0, when=""):
    thoughts = [f"A private thought, {uuid.uuid4().hex[:8]}."]  # The host rejects a repeated reply.
    call = {"thoughts": thoughts, "headline": name, "tool_name": name, "tool_args": args or {}}
    return Reply(json.dumps(call), delay, when)


def answer(text, *, delay=0.0, when=""):
    """A final answer through the host's response tool."""
    return tool_call("response", {"text": text}, delay=delay, when=when)


@dataclass(frozen=True)
class Request:
    api: str
    body: dict
    #: (role, text) for all that the model reads, the conversation kept by the provider included.
    messages: tuple
    #: The part of `messages` that travelled in this request.
    sent: tuple

    @property
    def model(self):
        return self.body.get("model", "")

    @property
    def system_text(self):
        return "\n".join(text for role, text in self.messages if role in ("system", "developer"))

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)


class ScriptedModel:
    def __init__(self):
        self._lock = threading.Condition()
        self._closed = threading.Event()
        self._conversations = {}
        self.reset()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def reset(self):
        """Forget the script and the record."""
        with self._lock:
            self.requests = []
            self._script = {CHAT_MODEL: deque(), UTILITY_MODEL: deque()}

    def queue(self, *replies, model=CHAT_MODEL):
        """Give these replies in turn. A plain string is an answer, or prose from the utility model."""
        wrap = answer if model == CHAT_MODEL else prose
        with self._lock:
            self._script[model].extend(wrap(reply) if isinstance(reply, str) else reply for reply in replies)

    @property
    def prompts(self):
        """The requests to the chat model, oldest first."""
        with self._lock:
            return [request for request in self.requests if request.model == CHAT_MODEL]

    @property
    def write_ups(self):
        """The chats that it was asked to write up, one text for each call. The trial is not among them."""
        with self._lock:
            asked = [request.messages[-1][1] for request in self.requests if request.model == UTILITY_MODEL]
        return [text for text in asked if _is_write_up(text) and not _is_trial(text)]

    def last_system(self):
        return self.prompts[-1].system_text

    def last_prompt(self):
        return self.prompts[-1].text

    def wait_for_prompts(self, count, timeout=60):
        with self._lock:
            assert self._lock.wait_for(lambda: len(self.prompts) >= count, timeout), "the model was not asked"

    def _chat(self, body):
        messages = tuple((message["role"], _text(message)) for message in body["messages"])
        text = self._reply(Request("chat", body, messages, messages))
        common = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 0, "model": body["model"]}
        message = {"role": "assistant", "content": text}
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            return {**common, "object": "chat.completion", "choices": [choice]}
        choices = [{"delta": message, "finish_reason": None}, {"delta": {}, "finish_reason": "stop"}]
        chunks = [
            {**common, "object": "chat.completion.chunk", "choices": [{"index": 0, **choice}]}
            for choice in choices
        ]
        return [*chunks, "[DONE]"]

    def _responses(self, body):
        items = body["input"]
        items = [{"role": "user", "content": items}] if isinstance(items, str) else items
        sent = tuple((item.get("role") or item["type"], _text(item)) for item in items)
        previous = body.get("previous_response_id")
        kept = (self._conversations[previous] if previous else ()) + sent
        # Instructions hold for one request only.
        instructions = (("system", body["instructions"]),) if body.get("instructions") else ()
        text = self._reply(Request("responses", body, instructions + kept, instructions + sent))
        name = uuid.uuid4().hex
        self._conversations[f"resp_{name}"] = (*kept, ("assistant", text))
        message = {"type": "message", "id": f"msg_{name}", "role": "assistant", "status": "completed"}
        response = {
            "id": f"resp_{name}",
            "object": "response",
            "created_at": 0,
            "status": "completed",
            "model": body["model"],
            "output": [{**message, "content": [{"type": "output_text", "text": text, "annotations": []}]}],
            "parallel_tool_calls": False,
            "tool_choice": "auto",
            "tools": [],
            "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
        }
        if not body.get("stream"):
            return response
        place = {"item_id": message["id"], "output_index": 0, "content_index": 0}
        return [
            {"type": "response.created", "response": {**response, "status": "in_progress", "output": []}},
            {"type": "response.output_text.delta", "delta": text, **place},
            {"type": "response.completed", "response": response},
        ]

    def _embeddings(self, body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        messages = tuple(("input", text) for text in texts)
        with self._lock:
            self.requests.append(Request("embeddings", body, messages, messages))
        data = [{"object": "embedding", "index": n, "embedding": _vector(t)} for n, t in enumerate(texts)]
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        return {"object": "list", "model": body["model"], "data": data, "usage": usage}

    def _reply(self, request):
        latest = request.messages[-1][1] if request.messages else ""
        with self._lock:
            self.requests.append(request)
            script = self._script[request.model]
            reply = next((reply for reply in script if reply.when in latest), None)
            if reply:
                script.remove(reply)
            self._lock.notify_all()
        reply = reply or (answer(DEFAULT_ANSWER) if request.model == CHAT_MODEL else _unscripted(latest))
        self._closed.wait(reply.delay)
        return reply.text


def _unscripted(latest):
    """A host writes chats up unasked, so the utility model passes its trial and then finds nothing."""
    if not _is_write_up(latest):
        return prose("A chat")
    return prose(json.dumps(PASSING if _is_trial(latest) else {"changes": [], "chats": []}))


def _is_write_up(text):
    return phrase("written.closing") in text


def _is_trial(text):
    return trial.batch().request() in text


def _text(item):
    content = item.get("content") or item.get("output") or item.get("arguments") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _vector(text):
    """Hashed words, so that texts which share words lie close."""
    vector = [0.0] * _DIMENSIONS
    for word in re.findall(r"\w+", text.lower()) or [""]:
        vector[hashlib.sha256(word.encode()).digest()[0]] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length") or 0)) or "{}")
        model = self.server.model
        routes = {
            "/v1/chat/completions": model._chat,
            "/v1/responses": model._responses,
            "/v1/embeddings": model._embeddings,
        }
        if self.path in routes:
            self._send(200, routes[self.path](body))
        else:
            self._send(404, {"error": {"message": "Nothing is served here."}})

    def do_DELETE(self):
        self._send(200, {"id": self.path.rpartition("/")[2], "object": "response", "deleted": True})

    def _send(self, status, result):
        if isinstance(result, list):
            events = (event if isinstance(event, str) else json.dumps(event) for event in result)
            kind, payload = "text/event-stream", "".join(f"data: {event}\n\n" for event in events)
        else:
            kind, payload = "application/json", json.dumps(result)
        try:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload.encode())
        except OSError:
            pass  # The host was stopped while it waited.

    def log_message(self, *arguments):
        pass
