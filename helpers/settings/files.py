"""Reads each kind of settings file into a layer."""

import io
import json
from pathlib import Path

import yaml
from dotenv import dotenv_values

from ..text import decode
from .resolve import Layer
from .schema import KEY_VARIABLE

SAVED_SOURCE = "saved settings"
HONCHO_FILE_SOURCE = "~/.honcho/config.json"
_HONCHO_FILE_KEYS = {
    "apiKey": KEY_VARIABLE,
    "peerName": "user_peer",
    "aiPeer": "agent_peer",
    "workspace": "workspace",
    "environmentUrl": "url",
    "baseUrl": "url",
}


def env_file(path: Path, source: str, *, is_secret: bool = False) -> Layer:
    text, fault = _text(path)
    pairs = dotenv_values(stream=io.StringIO(text), interpolate=False)
    raw = {name.upper(): value for name, value in pairs.items() if value}
    return Layer(source, raw, by_variable=True, is_secret=is_secret, unreadable=fault)


def saved_settings(path: Path) -> Layer:
    document, fault = _document(path)
    raw = {str(key).strip().lower(): value for key, value in document.items()}
    return Layer(SAVED_SOURCE, raw, unreadable=fault)


def honcho_file(path: Path) -> Layer:
    """The file that Honcho's own tools share. Its block for this host wins over its top level."""
    document, fault = _document(path)
    hosts = document.get("hosts")
    own = hosts.get("agent-zero") if isinstance(hosts, dict) else None
    # The top-level workspace and agent are some other tool's.
    shared = {name: value for name, value in document.items() if name not in ("workspace", "aiPeer")}
    raw: dict[str, object] = {}
    for block in (shared, own if isinstance(own, dict) else {}):
        endpoint = block.get("endpoint")
        named = block | endpoint if isinstance(endpoint, dict) else block
        raw |= {key: named[name] for name, key in _HONCHO_FILE_KEYS.items() if named.get(name)}
    return Layer(HONCHO_FILE_SOURCE, raw, unreadable=fault)


def _document(path: Path) -> tuple[dict[str, object], str]:
    text, fault = _text(path)
    if not text.strip():
        return {}, fault
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        try:
            # YAML reads what people type for JSON: a last comma, single quotes, # comments.
            document = yaml.safe_load(text.expandtabs()) if text.lstrip().startswith("{") else None
        except (yaml.YAMLError, ValueError, RecursionError):
            document = None
        if not isinstance(document, dict) or any("/" in str(key) for key in document):
            return {}, f"{path} is not valid JSON ({error})."
    if not isinstance(document, dict):
        return {}, f"{path} does not hold a JSON object."
    return document, ""


def _text(path: Path) -> tuple[str, str]:
    try:
        return decode(path.read_bytes()), ""
    except (FileNotFoundError, NotADirectoryError):
        return "", ""
    except OSError as error:
        return "", f"{path} cannot be read ({error.strerror})."
