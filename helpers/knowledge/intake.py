"""The one way from someone's words to an entry, or to a query that may leave the machine."""

from collections.abc import Iterable

from ..caller import Caller
from ..model import Entry, new_key
from ..recall.plain import without_blocks
from ..text import storable
from .redaction import WITHHELD, redact


def clean(caller: Caller, text: str, shown: Iterable[str] = ()) -> str:
    """What may be kept of a text; empty if that is nothing. `shown` holds the blocks the model has read."""
    settings = caller.settings
    text = without_blocks(storable(text), shown)
    text = redact(text, settings.secrets, settings.redact_patterns, caller.withheld)
    return text if text.replace(WITHHELD, "").strip() else ""


def entry(caller: Caller, kind: str, role: str, cleaned: str, now: float, **data: object) -> Entry:
    return Entry(new_key(now), kind, cleaned, now, caller.scope, role, session=caller.session, data=data)
