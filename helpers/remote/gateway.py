"""Makes every request to Honcho, and is the only importer of its SDK.

The SDK takes most of a second to import, so nothing imports this module on the host's event loop.
"""

import math
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from ..setup import packages
from ..store.identity import Identity

# An SDK that is too old imports well enough, and then fails as if the server were at fault.
if not packages.prepare_sdk():
    raise ImportError(packages.advice())

import httpx
from honcho import Honcho, HonchoError, Peer, Session
from honcho import TimeoutError as HonchoTimeout
from honcho.api_types import MessageConfiguration, MessageCreateParams
from honcho.http import routes

from ..base.text import storable
from . import errors, wire
from .errors import RemoteError

_CONNECT_TIMEOUT = 5.0
_REASONING_TIMEOUT = 120.0
_PAGE_SIZES = (100, 97, 89, 83, 79, 73, 67, 61, 53, 47)
_STATUS_KINDS = {
    400: errors.REFUSED,
    401: errors.KEY_REFUSED,
    402: errors.UNPAID,
    # Honcho's own auth failures are all 401; a 403 is a firewall's, perhaps about the text.
    403: errors.REFUSED,
    408: errors.TIMEOUT,
    413: errors.REFUSED,
    422: errors.REFUSED,
    429: errors.RATE_LIMITED,
    500: errors.REFUSED,
    504: errors.TIMEOUT,
}
#: The configuration of a message that Honcho is not to reason about.
_UNREAD = {"reasoning": {"enabled": False}}
# Reading them takes longer than most requests.
_certificates = cache(httpx.create_ssl_context)


class Gateway:
    """Makes the requests to one workspace with one key, and raises each failure as `RemoteError`."""

    def __init__(
        self, url: str, workspace: str, api_key: str, timeout: float, count: Callable[[], None] = lambda: None
    ) -> None:
        if not url:
            raise ValueError("The SDK would take an empty address for the cloud.")

        def prepare(request: httpx.Request) -> None:
            count()
            request.extensions["timeout"]["connect"] = min(timeout, _CONNECT_TIMEOUT)
            if not api_key:
                del request.headers["Authorization"]

        self._http = httpx.Client(
            verify=_certificates(),
            limits=httpx.Limits(keepalive_expiry=30),
            event_hooks={"request": [prepare]},
        )
        connect = partial(
            Honcho,
            # Given no key, the SDK would send the environment's to whichever address this is.
            api_key=api_key or "none",
            base_url=url,
            workspace_id=workspace,
            timeout=timeout,
            # Its own retries store a batch again when only the reply was lost.
            max_retries=0,
            http_client=self._http,
        )
        self._client, self._lister = connect(), connect()
        # The SDK would first make the workspace, in one more request. A missing one lists as empty.
        self._lister._workspace_ensured = True
        self._prepared_peers: dict[str, bool | None] = {}

    def close(self) -> None:
        self._http.close()

    def prepare_peer(self, peer: str, *, observed: bool | None = None) -> None:
        """Make sure that the peer exists and, unless None, whether Honcho reasons about it."""
        if peer in self._prepared_peers and observed in (None, self._prepared_peers[peer]):
            return
        setup = {} if observed is None else {"configuration": {"observe_me": observed}}
        self._get_or_create(routes.peers, peer, setup)
        self._prepared_peers[peer] = observed

    def peer_created_at(self, peer: str) -> float:
        """Make sure that the peer exists, and return when the server made it."""
        return self._get_or_create(routes.peers, peer, {})

    def add_messages(self, session: str, messages: Sequence[wire.Message], *, reason: bool = True) -> None:
        """Store a batch of messages. The server's clock dates one that has neither text nor a time."""
        batch = [_to_create(message, reason) for message in messages]
        with self._request():
            if len(Session(session, self._client).add_messages(batch)) != len(batch):
                raise RemoteError(errors.GARBLED)

    def try_writing(self, peer: str, now: float) -> None:
        """Write one harmless message to a session of its own, and delete that again."""
        session = f"honcho-memory-probe-{secrets.token_hex(4)}"
        self.add_messages(session, [wire.Message(peer, "probe", now)], reason=False)
        with suppress(RemoteError):
            self.delete_session(session)

    def prepare_log(self, session: str) -> None:
        """Make sure that the session exists, and that Honcho neither reasons about it nor summarises it."""
        self.set_up_session(session, {"configuration": {**_UNREAD, "summary": {"enabled": False}}})

    def session_setup(self, session: str) -> dict[str, Any] | None:
        """Return a session's metadata and configuration, or None if it is gone or is being deleted."""
        with self._if_present():
            path = routes.sessions_list(self._lister.workspace_id)
            for found in self._lister._http.post(path, body={"filters": {"id": session}})["items"]:
                return {name: found[name] for name in ("metadata", "configuration") if found.get(name)}
        return None

    def set_up_session(self, session: str, setup: Mapping[str, Any]) -> None:
        self._get_or_create(routes.sessions, session, setup)

    def messages(
        self, session: str, keys: Sequence[str] | None = None, label: str = wire.KEY
    ) -> list[wire.Message]:
        """Return the session's messages in order: all of them, or those that carry one of `keys`."""
        filters: dict[str, Any] | None = None if keys is None else {"metadata": {label: {"in": list(keys)}}}
        with self._if_present():
            page = Session(session, self._client).messages(filters=filters, size=wire.BATCH_SIZE)
            return [_message(message) for message in _whole(page)]
        return []

    def page(self, session: str, number: int, size: int) -> tuple[list[wire.Message], int]:
        """Return one page of a session, and how many messages the session has."""
        with self._if_present():
            page = Session(session, self._lister).messages(page=number, size=size)
            return [_message(message) for message in page.items], _total(page)
        return [], 0

    def relabel(self, message: wire.Message, metadata: Mapping[str, str]) -> None:
        with self._if_present():
            Session(message.session, self._client).update_message(message.id, dict(metadata))

    def search(
        self, query: str, peer: str, limit: int, *, not_from: Identity, session: str
    ) -> list[wire.Message]:
        """Search what the peer said or was answered, except for what the store `not_from` wrote."""
        born = datetime.fromtimestamp(not_from.born, UTC).isoformat()
        earlier = [{"metadata": {wire.ORIGIN: name}, "created_at": {"lte": born}} for name in not_from.former]
        conditions: list[object] = [
            {"OR": [{"peer_id": peer}, {"metadata": {wire.ABOUT: peer}}]},
            {"NOT": [{"metadata": {wire.ORIGIN: not_from.origin}}, *earlier]},
            *([{"session_id": session}] if session else []),
        ]
        with self._if_present():
            return [_message(hit) for hit in self._client.search(query, {"AND": conditions}, limit)]
        return []

    def profile(self, peer: str, most: int) -> tuple[list[str], list[wire.Conclusion]]:
        """Return the peer's card and conclusions, in one request."""
        with self._if_present():
            context = Peer(peer, self._client).context(max_conclusions=most, include_most_frequent=True)
            return context.peer_card or [], wire.parse_representation(context.representation or "")
        return [], []

    def set_card(self, peer: str, lines: Sequence[str]) -> None:
        with self._request():
            Peer(peer, self._client).set_card(list(lines))

    def query_conclusions(self, query: str, peer: str, limit: int, session: str) -> list[wire.Conclusion]:
        with self._if_present():
            filters = {"session_id": session} if session else None
            found = Peer(peer, self._client).conclusions.query(query, limit, filters=filters)
            return list(map(_conclusion, found))
        return []

    def conclusions(self, **filters: str | None) -> list[wire.Conclusion]:
        return self.list_conclusions(**filters)[0]

    def list_conclusions(self, **filters: object) -> tuple[list[wire.Conclusion], bool]:
        """Return the conclusions that could be found, and whether they are all.

        Honcho orders them by a time that a batch shares, so pages skip rows. Other page sizes skip others.
        """
        found: dict[str, wire.Conclusion] = {}
        with self._if_present():
            for size in _PAGE_SIZES:
                page = self._client.conclusions.list(size=size, filters=dict(filters))
                total = _total(page)
                found |= {item.id: _conclusion(item) for item in _whole(page)}
                if len(found) >= total:
                    break
            else:
                return list(found.values()), False
        return list(found.values()), True

    def add_conclusion(self, peer: str, text: str) -> None:
        with self._request():
            if not Peer(peer, self._client).conclusions.create([{"content": text}]):
                raise RemoteError(errors.GARBLED)

    def delete_conclusion(self, peer: str, conclusion_id: str) -> None:
        with self._if_present():
            Peer(peer, self._client).conclusions.delete(conclusion_id)

    def delete_session(self, session: str) -> None:
        with self._if_present():
            Session(session, self._client).delete()

    def latest_sessions(self, number: int) -> tuple[list[str], int]:
        """Return one page of the sessions' names, the newest first, and how many there are."""
        with self._if_present():
            page = self._lister.sessions(page=number, size=wire.BATCH_SIZE, reverse=True)
            return [session.id for session in page.items], _total(page)
        return [], 0

    def sessions_of(self, peer: str) -> list[str]:
        with self._if_present():
            return [session.id for session in _whole(Peer(peer, self._client).sessions(size=100))]
        return []

    def summary(self, session: str) -> str:
        with self._if_present():
            summaries = Session(session, self._client).summaries()
            found = [summary for summary in (summaries.long_summary, summaries.short_summary) if summary]
            return max(found, key=lambda summary: summary.created_at).content if found else ""
        return ""

    def reason(self, peer: str, question: str, level: Any, session: str) -> str:
        with self._request():
            answer = Peer(peer, self._client).chat(
                question, session=session or None, reasoning_level=level, timeout=_REASONING_TIMEOUT
            )
            return answer or ""

    def queue_status(self, session: str = "") -> tuple[int, int, int]:
        """Return how many units of Honcho's own work are done, waiting and running."""
        with self._request():
            status = self._client.queue_status(session=session or None)
            return status.completed_work_units, status.pending_work_units, status.in_progress_work_units

    def _get_or_create(self, route: Callable[[str], str], name: str, setup: Mapping[str, Any]) -> float:
        """Return when a peer or a session was made. The SDK's own calls refuse keys that it does not know."""
        with self._request():
            made = self._client._http.post(route(self._client.workspace_id), body={"id": name, **setup})
            return datetime.fromisoformat(made["created_at"]).timestamp()

    @contextmanager
    def _if_present(self) -> Iterator[None]:
        """Make a request, and leave the block if Honcho does not know its peer or session."""
        try:
            with self._request():
                yield
        except RemoteError as error:
            if error.kind != errors.MISSING:
                raise

    @contextmanager
    def _request(self) -> Iterator[None]:
        try:
            yield
        except HonchoError as error:
            fault = _translate(error)
            if fault.kind == errors.MISSING:
                self._prepared_peers.clear()
            raise fault from None
        except (ValueError, TypeError, AttributeError, LookupError):
            # How the SDK fails on a 200 that is not Honcho's.
            raise RemoteError(errors.GARBLED) from None


def _translate(error: HonchoError) -> RemoteError:
    unsent = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
    if isinstance(error.__cause__, unsent):
        return RemoteError(errors.UNREACHABLE)
    if not error.status:
        return RemoteError(errors.TIMEOUT if isinstance(error, HonchoTimeout) else errors.GARBLED)
    if error.status == 404 and str(error.message).strip().lower() not in ("not found", "http 404"):
        return RemoteError(errors.MISSING, 404)
    if error.status == 400 and re.search(r"(?i)cold.?storage", f"{error.message} {error.body}"):
        return RemoteError(errors.ASLEEP, 400)
    kind = _STATUS_KINDS.get(error.status, errors.OVERLOADED if error.status > 500 else errors.WRONG_ADDRESS)
    wait = getattr(error, "retry_after", None) or 0
    return RemoteError(kind, error.status, wait if math.isfinite(wait) else 0, _bad_index(error))


def _bad_index(error: HonchoError) -> int | None:
    match error.body:
        case {"detail": [{"loc": ["body", "messages", int(index), *rest]}, *_]} if rest[:1] != ["peer_id"]:
            return index
    return None


def _total(page: Any) -> int:
    if page.total is None:
        raise RemoteError(errors.GARBLED)
    return int(page.total)


def _whole(page: Any) -> Iterable[Any]:
    return list(page) if _total(page) else []


def _to_create(message: wire.Message, reason: bool) -> MessageCreateParams:
    text, metadata = message.text, {**message.other_metadata, **message.metadata}
    # Honcho shows its model a message's neighbours, so turning reasoning off would not be enough.
    if wire.WITHHELD in metadata:
        text, metadata[wire.TEXT], reason = "", text, False
    return MessageCreateParams(
        peer_id=message.peer,
        content=text,
        metadata=metadata,
        created_at=datetime.fromtimestamp(message.time, UTC) if message.text or message.time else None,
        configuration=None if reason else MessageConfiguration.model_validate(_UNREAD),
    )


def _message(message: Any) -> wire.Message:
    metadata = {name: value for name, value in message.metadata.items() if isinstance(value, str)}
    other = {name: value for name, value in message.metadata.items() if name not in metadata}
    text, time = storable(metadata.pop(wire.TEXT, message.content)), message.created_at.timestamp()
    return wire.Message(message.peer_id, text, time, metadata, message.session_id, message.id, other)


def _conclusion(item: Any) -> wire.Conclusion:
    time = item.created_at.timestamp()
    return wire.Conclusion(storable(item.content), time, item.session_id or "", item.id, item.observed_id)
