"""Calls the model that is used outside Agent Zero: any chat-completions API that the environment names."""

import json
import math
import os
from contextlib import suppress
from http import HTTPStatus

from .errors import BadInput
from .writer import Busy, NoAnswer, Writer

NAME = "HONCHO_MEMORY_MODEL"
URL, KEY, TIMEOUT = f"{NAME}_URL", f"{NAME}_KEY", f"{NAME}_TIMEOUT"
MISSING = (
    "No model is set, so chats are not written up, and only plain wordings become notes. "
    f"Set {NAME} to a model's name, {URL} to its chat-completions API (ending in /v1) and, if it needs one, "
    f"{KEY}. Then run honcho-memory write-up."
)
_SECONDS = 600.0
_CONNECT_SECONDS = 10.0
_LONGEST_WAIT = 120.0
# The API does not tell its window. A request that is too long fails, and is made smaller.
_WINDOW = 32_000
_ADVICE = {401: f"Check {KEY}.", 403: f"Check {KEY}.", 404: f"Check {URL} and {NAME}."}


def is_named() -> bool:
    """Return whether the environment names a model or its address."""
    return any(os.environ.get(each, "").strip() for each in (NAME, URL))


def configured() -> Writer | None:
    """Return the model, or None if the environment names none. There is no default address."""
    name, url, key, timeout = (os.environ.get(each, "").strip() for each in (NAME, URL, KEY, TIMEOUT))
    if not is_named():
        return None
    if not (name and url.lower().startswith(("http://", "https://"))):
        raise BadInput(f"No model was called. Set {NAME} to its name and {URL} to an http(s) address.")
    seconds = math.nan
    with suppress(ValueError):
        seconds = float(timeout or _SECONDS)
    if not 0 < seconds < 10**6:
        raise BadInput(f"No model was called. {TIMEOUT} must be a number of seconds above 0.")

    def ask(instructions: str, message: str) -> str:
        # Imported late, as it would slow the start of every command.
        import httpx

        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": message}]
        # Only an error's kind is told, since its text may quote the key or the prompt.
        try:
            response = httpx.post(
                f"{url.rstrip('/')}/chat/completions",
                json={"model": name, "messages": messages},
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            )
        except httpx.ReadTimeout:
            raise NoAnswer(f"The model did not answer in {seconds:g} s. {TIMEOUT} sets that.") from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise NoAnswer(f"The model could not be reached ({type(error).__name__}). Check {URL}.") from None
        return _content(response.status_code, response.headers.get("Retry-After", ""), response.content)

    return Writer(ask, _WINDOW, name)


def _content(status: int, retry_after: str, body: bytes) -> str:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        raise Busy(min(float(retry_after), _LONGEST_WAIT) if retry_after.isdecimal() else 0)
    if status != HTTPStatus.OK:
        raise NoAnswer(f"The model's server answered with HTTP {status}. {_ADVICE.get(status, '')}".strip())
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"choices": [{"message": {"content": str() | None as content}}, *_]}:
                return content or ""
    raise NoAnswer(f"The model's server did not answer as a chat-completions API does. Check {URL}.")
