"""Remembers the passwords told in a chat, to redact them where they are repeated without context."""

import re
import threading

_MOST_CHATS = 200
# The agent's commands add theirs, which must not push out the user's.
_MOST_IN_A_CHAT = 200
_READ = 50_000


class ToldSecrets:
    """The latest secrets of the latest chats, in memory only."""

    def __init__(self) -> None:
        self._by_chat: dict[str, list[str]] = {}
        self._lock = threading.Lock()

    def hide(self, chat: str, said: str, cleaned: str) -> str:
        """Return `cleaned`, which was made of `said`, without the secrets told in the chat so far."""
        # Imported late, as a process that only reads does without it.
        from .redaction import REDACTED, introduced_secrets

        if REDACTED not in cleaned and chat not in self._by_chat:
            return cleaned
        found = introduced_secrets(said[:_READ]) if REDACTED in cleaned else ()
        # A plain word, such as the password "postgres", has other uses.
        fresh = [value for value in found if len(value) >= 4 and not value.isalpha() and value != REDACTED]
        with self._lock:
            known = list(dict.fromkeys([*self._by_chat.pop(chat, ()), *fresh]))[-_MOST_IN_A_CHAT:]
            if known:
                self._by_chat[chat] = known
            if len(self._by_chat) > _MOST_CHATS:
                del self._by_chat[next(iter(self._by_chat))]
        for value in sorted(known, key=len, reverse=True):
            if value in cleaned:
                cleaned = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", REDACTED, cleaned)
        return cleaned
