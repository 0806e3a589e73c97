"""Answers /honcho-status, /honcho-setup and /honcho-sync, off the host's loop."""

from concurrent.futures import wait

from ...base.errors import BadInput
from ...base.paths import PLUGIN_NAME
from ...base.text import counted
from ...services.status import held_lines, status_of
from ...store import outbox
from ...web.background import background
from ..a0 import chats
from ..a0.runtime import TITLE, memory
from ..hooks import briefing
from .requests import Answer, Request

_OFFERED = "_honcho_backlog_offered"
_PATIENCE = 4.0
_NOT_IN_USE = "Honcho is not in use. See /honcho-setup."


def status(request: Request) -> Answer:
    if request.verb()[0] == "digest":
        week = memory().digest.lines(request.caller)
        lines = tuple("; ".join(each.rstrip(".") for each in (line.text, *line.examples)) for line in week)
        return Answer("The last seven days:" if lines else "There is nothing to tell.", lines)
    report = status_of(memory(), request.caller)
    rows = [f"{label}: {text}" for label, text in report.rows()]
    rows.insert(1, f"This chat: {_chat_state(request)}")
    hint = "/honcho-sync backlog uploads the backlog." if report.backlog.entries else ""
    return Answer(f"{TITLE} status", tuple(rows), hint)


def setup(request: Request) -> Answer:
    if not request.in_browser:
        # The host answers "requires the WebUI" to any effect that it cannot carry out.
        return Answer(f"The settings are in the browser, under Plugins, {TITLE}, or at /honcho-setup there.")
    project = request.caller.scope.project
    effect = {"type": "open_plugin_config", "plugin": PLUGIN_NAME}
    effect |= {"project_name": project} if project else {}
    which = f" of the project {project}. For all projects, choose Global at their top" if project else ""
    return Answer(f"Opening the settings{which}.", effects=(effect,))


def sync(request: Request) -> Answer:
    wish, rest = request.verb()
    if wish in ("backlog", "confirm") and not rest:
        return _backlog(request, is_confirmed=wish == "confirm")
    if wish not in (("rewrite",) if rest else ("", "retry", "move")):
        raise BadInput("Use /honcho-sync alone, or with retry, move, backlog, or rewrite SESSION.")
    memory().retry(set_aside=wish == "retry", move=wish == "move", rewrite=rest)
    waiting = memory().store.read(outbox.counts).waiting
    told = f"Trying Honcho now, with {waiting:,} waiting." if waiting else "Nothing is waiting for Honcho."
    source = memory().settings
    everywhere = (source.get(each) for each in ("", *source.projects()))
    if not (request.caller.settings.address or any(each.address for each in everywhere)):
        told = _NOT_IN_USE
    return Answer(told, tuple(held_lines(memory())), _take_in())


def _take_in() -> str:
    if not memory().syncing.status().is_on:
        return ""
    job = background(memory()).jobs.sync()
    wait([job.outcome], _PATIENCE)
    if job.is_running:
        return f"Taking in what other machines changed: {job.percent}%. /honcho-status shows what is left."
    return " ".join([job.result, *job.faults])


def _backlog(request: Request, *, is_confirmed: bool) -> Answer:
    context = request.context
    shown = chats.memo(context).pop(_OFFERED, None)
    if is_confirmed and shown:
        queued = memory().backlog.queue(shown)
        memory().retry()
        return Answer(f"Queued {counted(queued, 'entry', 'entries')}. /honcho-status shows the progress.")
    estimate = memory().backlog.estimate()
    if not estimate.entries:
        is_in_use = request.caller.settings.address
        return Answer("There is no backlog." if is_in_use else _NOT_IN_USE)
    chats.memo(context)[_OFFERED] = estimate
    return Answer(estimate.offer, closing="Type /honcho-sync confirm to upload that.")


def _chat_state(request: Request) -> str:
    context, caller = request.context, request.caller
    loaded = briefing.current(context)
    if loaded.get("text") and loaded.get("stamp") == briefing.stamp(context, chats.caller(context)):
        state = "memory is loaded"
    elif loaded and not loaded.get("text"):
        state = "memory is not loaded, as there was none when the chat began"
    elif caller.settings.mode == "auto":
        state = "memory is not loaded yet; it loads with the next message"
    else:
        state = "memory is not loaded; /load-memory loads it"
    return f"{state}; {'private' if caller.private else f'session {caller.session}'}"
