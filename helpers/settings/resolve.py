"""Turns layers of raw values into the settings in effect."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import schema
from .schema import FIELDS, KEY_VARIABLE, OLDER_VARIABLES, Field, Value

CLOUD_URL = "https://api.honcho.dev"
_CLOUD_KEY_PREFIX = "hch-"
DEFAULT_SOURCE = "default"
_BLOCKED = "Nothing is sent until it is mended."


@dataclass(frozen=True, slots=True)
class Layer:
    """Raw values from one place, by setting key or, for `by_variable`, by variable name."""

    source: str
    raw: Mapping[str, object]
    by_variable: bool = False
    is_secret: bool = False
    #: Why the place cannot be trusted to mean what was read. Nothing is sent meanwhile.
    unreadable: str = ""
    #: What was ignored.
    remarks: tuple[str, ...] = ()
    #: It is a project's or a profile's, and is known to hold only what was changed there.
    inherits: bool = False


@dataclass(frozen=True, slots=True)
class Settings:
    """The settings in effect for one project and profile. schema.json describes each."""

    enabled: bool
    endpoint: str
    url: str
    mode: str
    workspace: str
    sync: bool
    machine_name: str
    user_peer: str
    agent_peer: str
    session_strategy: str
    observe_agent: bool
    owner_senders: Sequence[str]
    save_messages: bool
    isolated: bool
    redact_patterns: Sequence[str]
    forget_deleted_chats: bool
    retention_days: int
    context_tokens: int
    recall_tokens: int
    recall_deadline_ms: int
    embeddings: str
    cache_ttl: int
    search_limit: int
    tool_preview_length: int
    lessons_in_briefing: int
    lessons_per_level: int
    lesson_promotion_uses: int
    lesson_half_life_days: int
    lesson_review_days: int
    lesson_reminder_turns: int
    handoff_stale_days: int
    activity_length: int
    git_state: bool
    chat_notes: bool
    chat_note_minutes: float
    chat_notes_per_day: int
    summarise_answers_over: int
    weekly_digest: bool
    revise_companions: bool
    vault_path: str
    monthly_cap: float
    max_message_length: int
    price_per_million_tokens: float
    price_reasoning_minimal: float
    price_reasoning_low: float
    price_reasoning_medium: float
    price_reasoning_high: float
    price_reasoning_max: float
    debug: bool

    #: The server to talk to; empty when nothing may be sent.
    address: str
    api_key: str = field(repr=False)
    #: The host's secrets by name, to be kept out of memory.
    secrets: Mapping[str, str] = field(repr=False)
    #: Where each value, and the key, came from.
    sources: Mapping[str, str]
    warnings: tuple[str, ...]
    #: The keys whose values could not be used as they were given.
    faulty: frozenset[str]
    #: Whether the key is known to be the cloud's. No other key goes there unless `endpoint` says so.
    has_cloud_key: bool

    @property
    def active_endpoint(self) -> str:
        """Return what `endpoint` comes to: embedded, cloud or self-hosted."""
        if not self.address:
            return "embedded"
        return "cloud" if self.address == CLOUD_URL else "self-hosted"

    def price_of(self, tokens: int) -> float:
        return tokens * self.price_per_million_tokens / 1e6


def resolve(
    layers: Sequence[Layer],
    secrets: Mapping[str, str],
    cloud_has_accepted: Callable[[str], bool] = lambda api_key: False,
) -> Settings:
    """Return the settings, each from the first layer that sets it. A bad value becomes a warning."""
    warnings = [f"{layer.unreadable} {_BLOCKED}" for layer in layers if layer.unreadable]
    blocked = bool(warnings)
    warnings += [remark for layer in layers for remark in layer.remarks]
    found: dict[str, Any] = {}
    sources: dict[str, str] = {}
    faulty = set()
    for key, spec in FIELDS.items():
        raw, sources[key], layer = _first(layers, key, spec.variables + OLDER_VARIABLES.get(key, ()))
        found[key], fault = (spec.default, "") if layer is None else _usable(spec, raw)
        if fault:
            faulty.add(key)
            blocked = blocked or bool(spec.guards)
            consequence = _BLOCKED if spec.guards else f"Using {str(found[key]).lower()}."
            warnings.append(f"{key} ({sources[key]}) must be {fault}. {consequence}")
        if layer is not None and layer.is_secret:
            warnings.append(
                f"{key} is set by the {sources[key]}. Agent Zero masks a secret's value in every chat: "
                f"keep only {KEY_VARIABLE} in Secrets, and move this to the plugin's settings."
            )

    warnings += [
        f"{sender} in owner_senders does not share your memory: an email's sender can be forged."
        for sender in found["owner_senders"]
        if sender.startswith("email:")
    ]
    raw_key, sources[KEY_VARIABLE], key_layer = _first(layers, KEY_VARIABLE, (KEY_VARIABLE,))
    api_key = "" if key_layer is None else schema.unquote(str(raw_key))
    has_cloud_key = api_key.startswith(_CLOUD_KEY_PREFIX) or bool(
        api_key and _names_no_server(found["url"]) and cloud_has_accepted(api_key)
    )
    address, fault = address_of(found["endpoint"], found["url"], api_key, has_cloud_key)
    if fault and not blocked:
        warnings.append(f"{fault} {_BLOCKED}")
    return Settings(
        **found,
        address="" if blocked or not found["enabled"] else address,
        api_key=api_key,
        secrets={**secrets, KEY_VARIABLE: api_key} if api_key else secrets,
        sources=sources,
        warnings=tuple(warnings),
        faulty=frozenset(faulty),
        has_cloud_key=has_cloud_key,
    )


def _first(layers: Sequence[Layer], key: str, variables: Sequence[str]) -> tuple[object, str, Layer | None]:
    for layer in layers:
        for name in variables if layer.by_variable else (key,):
            if not schema.is_blank(raw := layer.raw.get(name)):
                return raw, f"{layer.source} {name}" if layer.by_variable else layer.source, layer
    return None, DEFAULT_SOURCE, None


def _usable(spec: Field, raw: object) -> tuple[Value, str]:
    """Return the value to use and, if it is not the one given, what was expected."""
    if (value := schema.read(spec, raw)) is None:
        return spec.safe, schema.expectation(spec)
    if isinstance(value, list):
        good = [line for line in value if schema.is_well_formed(spec, line)]
        if len(good) == len(value):
            return value, ""
        if spec.format == "pattern":
            good += [re.escape(line) for line in value if line not in good]
        return good, schema.expectation(spec)
    if isinstance(value, str):
        return (value, "") if schema.is_well_formed(spec, value) else (spec.safe, schema.expectation(spec))
    if spec.maximum is not None and value > spec.maximum:
        return spec.maximum, "" if spec.guards else schema.expectation(spec)
    if spec.minimum is not None and value < spec.minimum:
        return spec.safe, schema.expectation(spec)
    return value, ""


def address_of(endpoint: str, url: str, api_key: str, has_cloud_key: bool) -> tuple[str, str]:
    """Return the server that these settings name, if any, and what is wrong with them, if anything."""
    if endpoint == "embedded" or (endpoint == "auto" and not url and not api_key):
        return "", ""
    if api_key and not re.fullmatch(r"[!-~]+", api_key):
        return "", f"{KEY_VARIABLE} holds a space or a character that no key has."
    if endpoint != "cloud" and not _names_no_server(url):
        return url, ""
    if endpoint == "self-hosted" and not url:
        return "", "endpoint is self-hosted, but url is empty."
    if not api_key:
        return "", f"Honcho's cloud is chosen, but {KEY_VARIABLE} is not set."
    if endpoint == "cloud" or has_cloud_key:
        return CLOUD_URL, ""
    return "", (
        f"{KEY_VARIABLE} is not a key of Honcho's cloud ({_CLOUD_KEY_PREFIX}…), and url names no server of "
        "your own. Enter its address, remove the key, or set endpoint to cloud."
    )


def _names_no_server(url: str) -> bool:
    """Return whether the address is empty or the cloud's, which other tools save as their default."""
    return url.lower() in ("", CLOUD_URL)
