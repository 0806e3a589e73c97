"""Redacts someone's words and makes an entry of them. Every stored text and outgoing query passes here."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from importlib import import_module

from ..base.model import COMPANION, Entry, new_key
from ..base.sanitising import without_blocks
from ..base.text import storable
from ..settings.source import SettingsSource
from .caller import Caller

# Imported late, as a process that only reads does without it.
_redaction = cache(partial(import_module, ".redaction", __package__))


def clean(caller: Caller, text: str, shown: Iterable[str] = ()) -> str:
    """Return the text redacted, or "" if nothing is left. `shown` holds the blocks the model has read."""
    settings, redaction = caller.settings, _redaction()
    said = without_blocks(storable(text), shown)
    text = redaction.redact(said, settings.secrets, settings.redact_patterns, caller.withheld)
    text = caller.told.hide(caller.scope.chat, said, text) if caller.told else text
    return text if text.replace(redaction.WITHHELD, "").strip() else ""


def entry(caller: Caller, kind: str, role: str, cleaned: str, now: float, **data: object) -> Entry:
    """Return a new entry of the caller's, from text that `clean` has redacted."""
    if caller.companion:
        data[COMPANION] = caller.companion
    return Entry(new_key(now), kind, cleaned, now, caller.scope, role, session=caller.session, data=data)


def maker_of(stored: Entry, source: SettingsSource) -> Caller:
    """Return the caller who made an entry. Its settings decide what is redacted, and where it goes."""
    scope = stored.scope
    isolated = scope.isolated or scope.project in source.isolated_projects()
    settings = source.get(scope.project, scope.profile)
    return Caller(replace(scope, isolated=isolated), settings, stored.session, companion=stored.companion)
