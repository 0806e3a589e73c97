"""A stand-in for Honcho. tests/remote/test_contract.py holds it to the real server's behaviour."""

import json
import random
import re
import secrets
import threading
from collections import defaultdict
from datetime import UTC, datetime

from support.faults import FaultyServer

SPECIAL_TOKENS = {
    "fim_prefix": 500,
    "fim_middle": 500,
    "fim_suffix": 500,
    "endoftext": 422,
    "endofprompt": 422,
}


class Refusal(Exception):
    pass


class Workspace:
    def __init__(self):
        self.peers, self.cards, self.sessions, self.summaries = {}, {}, {}, {}
        self.peers_made = {}
        self.conclusions = []
        self.deleting, self.setups = set(), {}


class FakeHoncho(FaultyServer):
    def __init__(self):
        super().__init__()
        self.workspaces = defaultdict(Workspace)
        self.key = self.key_covers = None
        #: Added to every object in an answer, as a newer server would.
        self.unknown_keys = {}
        self.reasoning = "Reasoned answer."
        self.pending_work = self.running_work = 0
        self.deletes_at_once = True
        self._lock = threading.RLock()

    @property
    def space(self):
        return self.workspaces[self.workspace]

    def workspace_key(self):
        self.key, self.key_covers = secrets.token_hex(16), self.workspace
        return self.key

    def finish_deleting(self):
        for space in self.workspaces.values():
            for session in space.deleting:
                del space.sessions[session]
                space.summaries.pop(session, None)
                space.setups.pop(session, None)
                space.conclusions = [item for item in space.conclusions if item["session_id"] != session]
            space.deleting.clear()

    def answer(self, request):
        with self._lock:
            try:
                status, value = self._route(request)
            except Refusal as refusal:
                status, value = refusal.args[0], {"detail": refusal.args[1]}
        return status, b"" if value is None else json.dumps(value).encode()

    def _route(self, request):
        if not request.path.startswith("/v3/workspaces"):
            raise Refusal(404, "Not Found")
        if self.key and "x-test" not in request.headers:  # noqa: SIM102
            if request.headers.get("authorization") != f"Bearer {self.key}":
                raise Refusal(401, "Invalid JWT")
        body, query, parts = request.body, request.query, request.path.split("/")[3:]
        if self.key_covers not in (None, parts[0] if parts else body["id"]):
            raise Refusal(401, "JWT not permissioned for this resource")
        if not parts:
            return 201, self._object(id=body["id"], configuration=self.unknown_keys)
        space = self.workspaces[parts[0]]
        match request.method, *parts[1:]:
            case "POST", "peers":
                configuration = body.get("configuration", space.peers.get(body["id"], {}))
                space.peers[body["id"]] = configuration
                born = space.peers_made.setdefault(body["id"], datetime.now(UTC).isoformat())
                return 201, self._object(
                    id=body["id"], configuration=configuration | self.unknown_keys, created_at=born
                )
            case _, "peers", peer, *_ if peer not in space.peers:
                raise Refusal(404, f"Peer {peer} not found in workspace")
            case "GET", "peers", peer, "context":
                own = [item for item in space.conclusions if item["observed_id"] == peer]
                lines = [f"[2026-03-02 09:15:00] {item['content']}" for item in own][
                    : int(query["max_conclusions"])
                ]
                text = "## Explicit Observations\n\n" + "\n".join(lines) + "\n" if lines else ""
                card = space.cards.get(peer)
                return 200, self._object(peer_id=peer, target_id=peer, representation=text, peer_card=card)
            case "PUT", "peers", peer, "card":
                space.cards[peer] = body["peer_card"]
                return 200, body
            case "POST", "peers", _, "chat":
                return 200, {"content": self.reasoning}
            case "POST", "peers", peer, "sessions":
                return self._sessions(space, query, peer)
            case "POST", "sessions", "list":
                return self._sessions(space, query, body=body)
            case "POST", "sessions", session, "messages":
                return 201, self._add_messages(space, session, body["messages"])
            case "POST", "sessions", session, "messages", "list":
                return _page(_filtered(space.sessions.get(session, []), body), query)
            case "POST", "sessions":
                if body["id"] in space.deleting:
                    raise Refusal(404, f"Session {body['id']} not found in workspace")
                space.sessions.setdefault(body["id"], [])
                space.setups[body["id"]] = body
                return 201, self._object(is_active=True, **body)
            case "PUT", "sessions", session, "messages", name:
                [message] = [item for item in space.sessions[session] if item["id"] == name]
                message["metadata"] = body["metadata"]
                return 200, message
            case "GET", "sessions", session, "summaries":
                text = space.summaries.get(session)
                short = text and self._object(
                    content=text, message_id="m", summary_type="short", token_count=1
                )
                return 200, {"id": session, "short_summary": short, "long_summary": None}
            case "DELETE", "sessions", session:
                if session not in space.sessions or session in space.deleting:
                    raise Refusal(404, f"Session {session} not found in workspace")
                space.deleting.add(session)
                if self.deletes_at_once:
                    self.finish_deleting()
                return 202, {}
            case "POST", "search":
                everything = [message for messages in space.sessions.values() for message in messages]
                everything = [message for message in everything if message["content"]]
                return 200, _ranked(_filtered(everything, body), body["query"], body["limit"])
            case "POST", "conclusions":
                if any(item["observed_id"] not in space.peers for item in body["conclusions"]):
                    raise Refusal(404, "Peer not found in workspace")
                shared = {
                    "session_id": None,
                    "level": "explicit",
                    "created_at": datetime.now(UTC).isoformat(),
                }
                made = [self._object(**shared | item) for item in body["conclusions"]]
                space.conclusions += made
                return 201, made
            case "POST", "conclusions", "list":
                return _page(_unsteady(_filtered(space.conclusions, body), query), query)
            case "POST", "conclusions", "query":
                return 200, _ranked(_filtered(space.conclusions, body), body["query"], body["top_k"])
            case "DELETE", "conclusions", doomed:
                space.conclusions = [item for item in space.conclusions if item["id"] != doomed]
                return 204, None
            case "GET", "queue", "status":
                done = sum(bool(item["content"]) for each in space.sessions.values() for item in each)
                units = {
                    "total": done,
                    "completed": done,
                    "in_progress": self.running_work,
                    "pending": self.pending_work,
                }
                return 200, {f"{name}_work_units": count for name, count in units.items()}
        raise Refusal(404, "Not Found")

    def _add_messages(self, space, session, messages):
        if session in space.deleting:
            raise Refusal(404, f"Session {session} not found in workspace")
        if not re.fullmatch(r"[\w-]{1,100}", session, re.ASCII):
            raise Refusal(500, "An unexpected error occurred")
        if not 1 <= len(messages) <= 100:
            raise Refusal(422, [{"type": "too_long", "loc": ["body", "messages"], "msg": "bad batch"}])
        for index, message in enumerate(messages):
            statuses = [
                status for token, status in SPECIAL_TOKENS.items() if f"<|{token}|>" in message["content"]
            ]
            if 500 in statuses:
                raise Refusal(500, "An unexpected error occurred")
            if statuses or len(message["content"]) > 25_000:
                raise Refusal(
                    422, [{"type": "value_error", "loc": ["body", "messages", index], "msg": "bad"}]
                )
        for message in messages:
            space.peers.setdefault(message["peer_id"], {})
        made = [
            self._object(session_id=session, token_count=int(bool(message["content"])), **message)
            for message in messages
        ]
        space.sessions.setdefault(session, []).extend(made)
        return made

    def _sessions(self, space, query, peer=None, body=None):
        found = [
            self._object(is_active=True, **space.setups.get(name, {"id": name}))
            for name, messages in space.sessions.items()
            # A peer's list, unlike the workspace's, holds a session until its deletion is done.
            if (any(item["peer_id"] == peer for item in messages) if peer else name not in space.deleting)
        ]
        found = _filtered(found, body or {})
        return _page(found[::-1] if query.get("reverse") else found, query)

    def _object(self, **values):
        usual = {"id": secrets.token_hex(8), "workspace_id": "w", "metadata": {}}
        return usual | {"created_at": datetime.now(UTC).isoformat()} | self.unknown_keys | values


def _filtered(items, body):
    return [item for item in items if _holds(item, body.get("filters") or {})]


def _holds(item, filters):
    def one(name, wanted):
        if name in ("AND", "OR", "NOT"):
            results = [_holds(item, part) for part in wanted]
            return {"AND": all(results), "OR": any(results), "NOT": not any(results)}[name]
        if name == "metadata":
            return _holds(item["metadata"], wanted)
        if name == "created_at":
            return datetime.fromisoformat(item[name]) <= datetime.fromisoformat(wanted["lte"])
        return item.get(name) in wanted["in"] if isinstance(wanted, dict) else item.get(name) == wanted

    return all(one(name, wanted) for name, wanted in filters.items())


def _ranked(items, query, limit):
    """As in Honcho, there is no floor: nonsense gets hits."""
    wanted = set(re.findall(r"\w+", query.lower()))
    return sorted(items, key=lambda item: -len(wanted & set(re.findall(r"\w+", item["content"].lower()))))[
        :limit
    ]


def _unsteady(items, query):
    """As in Honcho, the rows of one batch come in another order for each page."""
    batches = defaultdict(list)
    for item in items:
        batches[item["created_at"]].append(item)
    chance = random.Random(str(query))
    is_paged = len(items) > int(query.get("size", 50))
    return [
        item for each in batches.values() for item in (chance.sample(each, len(each)) if is_paged else each)
    ]


def _page(items, query):
    page, size = int(query.get("page", 1)), int(query.get("size", 50))
    shown = items[(page - 1) * size : page * size]
    return 200, {
        "items": shown,
        "total": len(items),
        "page": page,
        "size": size,
        "pages": -(-len(items) // size),
    }
