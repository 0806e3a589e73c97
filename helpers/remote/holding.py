"""Keeps a session's remaining messages in a second session in Honcho, while the first is rewritten.

Its messages are blank, so they cost nothing and Honcho neither reasons about them nor finds them. Their
metadata holds claims, which make machines take turns, and copies. So a rewrite needs nothing of the machine
that began it, and no text that this machine does not keep reaches its disk.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from ..base.text import digest
from . import log, wire

if TYPE_CHECKING:
    from .gateway import Gateway

_RECORD = "hm_held"
# Proxies commonly refuse a body of more than a megabyte.
_BATCH_CHARACTERS = 250_000


class Holding:
    def __init__(self, gateway: "Gateway", session: str, peer: str) -> None:
        self._gateway = gateway
        self._name = f"{log.PREFIX}held-{digest(session, length=24)}"
        self._peer = peer
        self.read()

    def read(self) -> None:
        found = self._gateway.messages(self._name)
        self._records = [json.loads(message.metadata.get(_RECORD, "{}")) for message in found]

    @property
    def owner(self) -> str:
        """Return the last claim that stands at the position it names. Of two made at once, one does not."""
        claims = [each["claim"] for number, each in enumerate(self._records) if each.get("at") == number]
        return claims[-1] if claims else ""

    @property
    def copies(self) -> list[wire.Message]:
        return [wire.Message(**each["copy"]) for each in self._records if "copy" in each]

    def noted(self, name: str) -> list[Any]:
        """Return every value that was saved under the name, oldest first."""
        return [each[name] for each in self._records if name in each]

    def claim(self, token: str) -> None:
        if not self._records:
            self._gateway.prepare_log(self._name)
        self.save([], claim=token, at=len(self._records))

    def save(self, messages: Sequence[wire.Message], **notes: object) -> None:
        """Add copies of the messages and one record with the notes, and read the result back."""
        records = [*({"copy": asdict(replace(each, session=""))} for each in messages), notes]
        labels = ({_RECORD: json.dumps(record, ensure_ascii=False)} for record in records)
        for batch in batches([wire.Message(self._peer, "", 0, each) for each in labels]):
            self._gateway.add_messages(self._name, batch, reason=False)
        self.read()

    def release(self) -> None:
        self._gateway.delete_session(self._name)


def batches(messages: Sequence[wire.Message]) -> Iterator[list[wire.Message]]:
    """Split messages into lists that each fit one request."""
    batch: list[wire.Message] = []
    characters = 0
    for message in messages:
        size = len(message.text) + len(str(message.metadata))
        if batch and (len(batch) == wire.BATCH_SIZE or characters + size > _BATCH_CHARACTERS):
            yield batch
            batch, characters = [], 0
        batch.append(message)
        characters += size
    if batch:
        yield batch
