"""Finds the settings' files in each scope, reads each kind of file into a layer, and writes one whole."""

import difflib
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..base.decoding import decode
from ..base.errors import BadInput
from ..base.files import replacing
from ..base.patterns import lazy
from ..base.text import clip
from .resolve import Layer
from .schema import FIELDS, KEY_VARIABLE, OLDER_VARIABLES, VARIABLES

SAVED_SOURCE = "saved settings"
#: Marks a file that holds only the changes of its project or profile.
INHERITS = "inherits"
HONCHO_FILE_SOURCE = "~/.honcho/config.json"
# In lower case and without separators: Honcho's tools write baseUrl, base_url and baseURL.
_HONCHO_FILE_KEYS = {
    "apikey": KEY_VARIABLE,
    "peername": "user_peer",
    "aipeer": "agent_peer",
    "workspace": "workspace",
    "environmenturl": "url",
    "baseurl": "url",
}
# What Honcho's SDK means by the environment "local".
_LOCAL_HONCHO = "http://localhost:8000"
_ADDRESS_NAME = lazy(r"(url|uri|host(name)?|server|endpoint|address|origin|apibase|port)$")
_ADDRESS = lazy(r"(?i)https?:/|^(localhost|[\w.-]+:\d+|\d+(\.\d+){3})(/|$)")
_KEYS_BY_NORMALISED = {key.replace("_", ""): key for key in FIELDS}
_NAMES = (*VARIABLES, *(name for names in OLDER_VARIABLES.values() for name in names))
_VARIABLE_LINE = lazy(rf"(?im)^[ \t]*(?:export |set |- )?({'|'.join(_NAMES)})\b")
_STRING_OR_COMMENT = lazy(
    r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*')|(?<![^\s,{])(?://|#|```)[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL
)
#: Relative to usr/, widest first: global, profile, project, project and profile.
_SCOPES = ("", "agents/*/", "projects/*/.a0proj/", "projects/*/.a0proj/agents/*/")


def env_file(path: Path, source: str, *, is_secret: bool = False) -> Layer:
    """Return a file of NAME=value lines as a layer."""
    # Imported late: only Agent Zero has such files, and it has loaded the library.
    from dotenv import dotenv_values

    text, fault = _text(path)
    pairs = dotenv_values(stream=io.StringIO(text), interpolate=False)
    raw = {name.upper(): value for name, value in pairs.items() if value}
    # A line that is skipped could send the messages to another server or workspace than was meant.
    read = {name.upper() for name, value in pairs.items() if value is not None}
    if skipped := sorted({name.upper() for name in _VARIABLE_LINE.findall(text)} - read):
        fault = f"{path} has a line for {skipped[0]} that is not of the form NAME=value."
    return Layer(source, raw, by_variable=True, is_secret=is_secret, unreadable=fault)


def saved_settings(path: Path) -> Layer:
    saved, fault = document(path)
    # A file that is not there changes nothing.
    layer = saved_layer(saved or {INHERITS: not path.exists()})
    return replace(layer, unreadable=fault) if fault else layer


def saved_layer(saved: Mapping[str, object]) -> Layer:
    """Return saved settings as a layer. Keys may have any case and separators; unknown ones are reported."""
    raw: dict[str, object] = {}
    remarks: list[str] = []
    doubts: list[str] = []
    for name, value in saved.items():
        if name == INHERITS:
            continue
        letters = _normalised(name)
        unknown = f"{clip(str(name), 40)} ({SAVED_SOURCE}) is not a setting"
        if key := _KEYS_BY_NORMALISED.get(letters):
            raw[key] = value
        elif letters.endswith("apikey"):
            remarks.append(f"{unknown}, and is ignored. Put {KEY_VARIABLE} in Agent Zero's secrets.")
        elif key := "url" if _looks_like_address(str(name), value) else _likely_key(letters):
            (doubts if FIELDS[key].guards else remarks).append(f"{unknown}: is it {key}?")
        else:
            remarks.append(f"{unknown}, and is ignored.")
    inherits = bool(saved.get(INHERITS))
    return Layer(SAVED_SOURCE, raw, unreadable=" ".join(doubts), remarks=tuple(remarks), inherits=inherits)


def _likely_key(letters: str) -> str:
    close = difflib.get_close_matches(letters, _KEYS_BY_NORMALISED, n=1, cutoff=0.85)
    return _KEYS_BY_NORMALISED[close[0]] if close else ""


def honcho_file(path: Path) -> Layer:
    """Return the file that Honcho's own tools share as a layer. Its block for this host wins."""
    top, fault = document(path)
    hosts = top.get("hosts")
    own = hosts.get("agent-zero") if isinstance(hosts, dict) else None
    # The top-level workspace and agent are some other tool's.
    foreign = ("workspace", "aipeer", "hosts")
    shared = {name: value for name, value in top.items() if _normalised(name) not in foreign}
    raw: dict[str, object] = {}
    for block in (shared, own if isinstance(own, dict) else {}):
        for name, value in _set_values(block):
            if key := _HONCHO_FILE_KEYS.get(_normalised(name)):
                raw[key] = value
            elif _normalised(name) == "environment" and value == "local":
                raw.setdefault("url", _LOCAL_HONCHO)
    return Layer(HONCHO_FILE_SOURCE, raw, unreadable=fault)


def _set_values(block: Mapping[str, object], depth: int = 0) -> Iterator[tuple[str, object]]:
    """Yield the names and values that are set. Those under `endpoint` come last, and so win."""
    for name, value in sorted(block.items(), key=lambda item: item[0] == "endpoint"):
        if not isinstance(value, dict):
            yield from [(str(name), value)] if value else []
        elif name == "endpoint" and not depth:
            yield from _set_values(value, 1)


def _normalised(name: object) -> str:
    return re.sub(r"[\s_-]", "", str(name)).lower()


def _looks_like_address(name: str, value: object) -> bool:
    is_named_so = _ADDRESS_NAME.search(_normalised(name)) and not isinstance(value, bool)
    return not name.startswith("$") and bool(is_named_so or _ADDRESS.search(str(value)))


def write(path: Path, text: str, mode: int = 0o666) -> None:
    """Replace the file at once: a chat that read it half-written would take it for a broken one."""
    path = path.resolve()
    # It is never open to more people than its folder is.
    with replacing(path, mode=mode & path.parent.stat().st_mode) as file:
        file.write(text.encode())


def write_private(path: Path, content: Mapping[str, object]) -> None:
    """Write a document into the data folder, which is made for its owner alone."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write(path, json.dumps(content, indent=2, default=str) + "\n", 0o600)


def document(path: Path) -> tuple[dict[str, object], str]:
    """Return the JSON object in a file, and why it cannot be read. A missing file is an empty object."""
    text, fault = _text(path)
    if not text.strip():
        return {}, fault
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        found = _parse_leniently(text)
        if not isinstance(found, dict) or any(":" in str(key) for key in found):
            return {}, f"{path} is not valid JSON ({error})."
    if not isinstance(found, dict):
        return {}, f"{path} does not hold a JSON object."
    return found, ""


def _parse_leniently(text: str) -> object:
    """Parse what people type for JSON: comments, a code fence, a last comma, single quotes."""
    # Imported late: every start reads the settings, and nearly all are sound JSON.
    import yaml

    class AsTyped(yaml.BaseLoader):
        """Leaves every value as text, for its field to read. YAML takes 0123 for 83, and no for false."""

        def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
            is_plain = isinstance(node, yaml.ScalarNode) and not node.style
            return "" if is_plain and node.value in ("null", "None", "~") else str(node.value)

    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", text).strip()
    try:
        return yaml.load(text.expandtabs(), AsTyped) if text.startswith("{") else None
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def _text(path: Path) -> tuple[str, str]:
    try:
        return decode(path.read_bytes(), str(path)), ""
    except BadInput as problem:
        return "", f"{problem}."
    except (FileNotFoundError, NotADirectoryError):
        return "", ""
    except OSError as error:
        return "", f"{path} cannot be read ({error.strerror})."


def narrow_scopes(usr: Path, plugin: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield the project and the profile of each scope below the global one that has such a file."""
    for path in in_scopes(usr, plugin, name):
        if scope := path.relative_to(usr).parts[:-3]:
            has_profile = scope[-2] == "agents" and scope[-1] != ".a0proj"
            yield scope[1] if scope[0] == "projects" else "", scope[-1] if has_profile else ""


def in_scopes(usr: Path, plugin: str, name: str) -> Iterator[Path]:
    """Yield the plugin's files that match `name`, in every scope."""
    for scope in _SCOPES:
        yield from sorted(usr.glob(f"{scope}plugins/{plugin}/{name}"))
