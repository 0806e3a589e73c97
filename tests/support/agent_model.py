"""A model on loopback for the real coding agents. It speaks their three protocols, and calls their tools."""

import json
import threading
import uuid
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict
    namespace: str = ""


def text_of(value):
    """All the strings in a request, as the model reads them."""
    if isinstance(value, dict | list):
        return "\n".join(map(text_of, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


class AgentModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: The replies to come, each a text or a `Call`.
        self.script = deque()
        #: The requests that offer tools. The others ask for a title or a summary.
        self.requests, self.other_requests = [], []
        #: What it says that the next replies have cost. A high number makes an agent compact its session.
        self.tokens = deque()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def reply(self, body):
        """Return the reply, and the tokens that it has cost."""
        if not body.get("tools"):
            self.other_requests.append(body)
            return "A summary.", 10
        self.requests.append(body)
        tokens = self.tokens.popleft() if self.tokens else 10
        return self.script.popleft() if self.script else "Understood.", tokens


def _gemini(reply, tokens):
    is_call = isinstance(reply, Call)
    part = {"functionCall": {"name": reply.name, "args": reply.arguments}} if is_call else {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens}}]


def _responses(reply, tokens):
    name = uuid.uuid4().hex
    if isinstance(reply, Call):
        item = {"type": "function_call", "call_id": f"call_{name}", "name": reply.name}
        item["arguments"] = json.dumps(reply.arguments)
        item |= {"namespace": reply.namespace} if reply.namespace else {}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"resp_{name}"}},
        {"type": "response.output_item.done", "item": item | {"id": f"item_{name}"}},
        {"type": "response.completed", "response": {"id": f"resp_{name}", "usage": usage}},
    ]


def _completions(reply, tokens):
    name = uuid.uuid4().hex
    delta, reason = {"role": "assistant", "content": reply}, "stop"
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{name}", "type": "function", "function": function}
        delta, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    common = {"id": name, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    return [
        common | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        common | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        "[DONE]",
    ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        speak = {"/v1/responses": _responses, "/v1/chat/completions": _completions}.get(self.path, _gemini)
        events = speak(*self.server.reply(body))
        lines = [event if isinstance(event, str) else json.dumps(event) for event in events]
        is_stream = speak is not _gemini or "stream" in self.path
        sent = ("".join(f"data: {line}\n\n" for line in lines) if is_stream else lines[0]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Content-Length", str(len(sent)))
        self.end_headers()
        self.wfile.write(sent)

    def log_message(self, *arguments):
        pass
