"""An HTTP server that fails on demand, and a proxy that puts it in front of a real Honcho."""

import json
import secrets
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import httpx

LOG = "honcho-memory-log-user"


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    raw: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return {name: values[0] for name, values in parse_qs(urlsplit(self.target).query).items()}

    @property
    def body(self):
        return json.loads(self.raw) if self.raw else {}

    @property
    def is_upload(self):
        return self.method == "POST" and self.path.endswith("/messages") and LOG not in self.path


class FaultyServer:
    """`fault` is called with each request, and returns None or one of:

    a status such as 503, or (429, seconds); "cold" (storage); "hang"; "drop" (before the work is done);
    "lose-reply" and "html" (after it); "hold" (the connection drops, and the work is done on `release`).
    """

    def __init__(self):
        self._told = set()
        self.requests = []
        self.fault = lambda request: None
        self.workspace = f"test-{secrets.token_hex(6)}"
        self._held = []
        self._closing = threading.Event()
        self._connections = set()
        self._port = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self._port}"

    @property
    def open_connections(self):
        return len(self._connections)

    def start(self):
        self._server = _Server(("127.0.0.1", self._port), _Handler)
        self._server.owner, self._port = self, self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        """Refuse connections until `start`."""
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def fail_uploads(self, *faults):
        """The next uploads meet these faults, one each."""
        left = list(faults)
        self.fault = lambda request: left.pop(0) if left and request.is_upload else None

    def mend(self):
        self.fault = lambda request: None

    def release(self):
        while self._held:
            self.answer(self._held.pop(0))

    def answer(self, request):
        raise NotImplementedError

    def call(self, method, path, body=None, workspace=None):
        """Ask the server itself, past the faults and the record of requests."""
        target = f"/v3/workspaces/{workspace or self.workspace}{path}"
        raw = b"" if body is None else json.dumps(body).encode()
        status, data = self.answer(Request(method, target, {"x-test": "1"}, raw))
        return status, json.loads(data) if data else None

    def _listed(self, path, workspace):
        items, page = [], 1
        while found := self.call("POST", f"{path}?size=100&page={page}", {}, workspace)[1].get("items"):
            items, page = items + found, page + 1
        return items

    def messages(self, session, workspace=None):
        return self._listed(f"/sessions/{session}/messages/list", workspace)

    def texts(self, session, workspace=None):
        return [message["content"] for message in self.messages(session, workspace)]

    def sessions(self, workspace=None):
        """Those of chats."""
        names = {session["id"] for session in self._listed("/sessions/list", workspace)}
        return {name for name in names if not name.startswith("honcho-memory-log-")}

    def conclusions(self, workspace=None):
        """Those that the plugin or the test wrote. A real server also draws its own, in its own time."""
        found = self._listed("/conclusions/list", workspace)
        return [item["content"] for item in found if not item["session_id"] or item["content"] in self._told]

    def has_concluded(self, word):
        """Whether any conclusion holds the word, the server's own included."""
        return any(word in item["content"] for item in self._listed("/conclusions/list", None))

    def write(self, session, peer, text, **metadata):
        """As another machine or tool would."""
        message = {"peer_id": peer, "content": text, "metadata": metadata}
        assert self.call("POST", f"/sessions/{session}/messages", {"messages": [message]})[0] == 201

    def conclude(self, text, peer="user", session=None):
        self._told.add(text)
        self.call("POST", "/peers", {"id": peer})
        item = {"content": text, "observer_id": peer, "observed_id": peer, "session_id": session}
        assert self.call("POST", "/conclusions", {"conclusions": [item]})[0] == 201

    def set_card(self, lines, peer="user"):
        self.call("POST", "/peers", {"id": peer})
        assert self.call("PUT", f"/peers/{peer}/card", {"peer_card": lines})[0] == 200

    def saw(self, text):
        return any(text.encode() in request.raw or text in request.target for request in self.requests)


class FaultyProxy(FaultyServer):
    def __init__(self, upstream, admin_key=None):
        super().__init__()
        self._admin = {"authorization": f"Bearer {admin_key}"} if admin_key else {}
        # The server closes a connection just after its 500, and would cut off a request that reused it.
        fresh = httpx.Limits(max_keepalive_connections=0)
        self._client = httpx.Client(base_url=upstream, timeout=60, trust_env=False, limits=fresh)
        self._client.post("/v3/workspaces", json={"id": self.workspace}, headers=self._admin)

    def workspace_key(self):
        return self._client.post(f"/v3/keys?workspace_id={self.workspace}", headers=self._admin).json()["key"]

    def answer(self, request):
        given = {name: value for name, value in request.headers.items() if name == "authorization"}
        headers = {"content-type": "application/json"} | (
            self._admin if "x-test" in request.headers else given
        )
        response = self._client.request(request.method, request.target, content=request.raw, headers=headers)
        return response.status_code, response.content


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.server.owner._connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.owner._connections.discard(self.connection)

    def serve(self):
        owner = self.server.owner
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, raw)
        owner.requests.append(request)
        fault = owner.fault(request)
        if fault == "cold":
            return self.reply(400, b'{"detail": "Tenant is in cold storage. Resume it first."}')
        if isinstance(fault, int | tuple):
            status, wait = fault if isinstance(fault, tuple) else (fault, None)
            return self.reply(status, b'{"detail": "fault"}', {"Retry-After": str(wait)} if wait else {})
        if fault == "hang":
            owner._closing.wait(60)
        elif fault == "hold":
            owner._held.append(request)
        elif fault != "drop":
            status, data = owner.answer(request)
            if fault == "html":
                return self.reply(200, b"<html>Sign in to the network</html>")
            if fault is None:
                return self.reply(status, data)
        self.close_connection = True
        return None

    def reply(self, status, data, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(data)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = serve


def answer_in_process(server, monkeypatch):
    """Have the server answer every httpx client directly, with its faults but without sockets or threads."""

    def handle(transport, sent):
        assert (sent.url.host, sent.url.port) in {("127.0.0.1", server._port), ("localhost", server._port)}
        request = Request(sent.method, sent.url.raw_path.decode(), dict(sent.headers), sent.read())
        fault = server.fault(request)
        if isinstance(fault, int | tuple):
            status, wait = fault if isinstance(fault, tuple) else (fault, None)
            return httpx.Response(status, json={}, headers={"Retry-After": str(wait)} if wait else {})
        status, data = (0, b"") if fault == "drop" else server.answer(request)
        if fault in ("drop", "lose-reply"):
            raise httpx.RemoteProtocolError("Server disconnected without sending a response.")
        return httpx.Response(200, content=b"<html>") if fault else httpx.Response(status, content=data)

    monkeypatch.setattr(httpx.HTTPTransport, "__init__", lambda *_, **__: None)
    monkeypatch.setattr(httpx.HTTPTransport, "close", lambda _: None)
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", handle)
