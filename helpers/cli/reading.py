"""Defines the commands briefing, recall and search."""

import sys
from collections.abc import Iterator

import click

from ..base.errors import BadInput
from ..base.model import Block, Item
from ..base.text import day, preview
from ..coding.client import LARGEST
from .app import App, json_option, progress_of, say, show, show_json

_tokens = click.option(
    "--tokens", type=click.IntRange(min=0), metavar="N", help="The budget, in place of the setting."
)


@click.command()
@_tokens
@json_option
@click.pass_obj
def briefing(app: App, tokens: int | None, as_json: bool) -> None:
    """Print the block that a new chat starts with."""
    if not _is_on(app):
        _print(Block(), as_json)
        return
    loaded = app.memory.reader.load(app.caller, budget=tokens)
    if loaded.warning:
        say(loaded.warning)
    _print(loaded.block, as_json)


@click.command()
@click.argument("query", nargs=-1, required=True)
@_tokens
@json_option
@click.pass_obj
def recall(app: App, query: tuple[str, ...], tokens: int | None, as_json: bool) -> None:
    """Print the block that this message would get.

    With - as the QUERY, read one query a line and answer one JSON object a line.
    """
    budget = app.caller.settings.recall_tokens if tokens is None else tokens
    is_on = _is_on(app)
    progress_of("Indexing")(app.memory.upkeep.embed_all)()
    is_piped = query == ("-",)
    for text in _lines() if is_piped else [" ".join(query)]:
        _print(app.memory.reader.recall(app.caller, text, budget) if is_on else Block(), as_json or is_piped)


@click.command()
@click.argument("query", nargs=-1, required=True)
@json_option
@click.pass_obj
def search(app: App, query: tuple[str, ...], as_json: bool) -> None:
    """List the entries that match, best first."""
    settings = app.caller.settings
    progress_of("Indexing")(app.memory.upkeep.embed_all)()
    results = app.memory.reader.search(app.caller, " ".join(query), settings.search_limit)
    if results.without_honcho == "unreachable":
        say("Honcho did not answer; these are from the embedded store.")
    if as_json:
        show_json({"items": [_described(item) for item in results.items]})
        return
    for item in results.items:
        entry = item.entry
        who = (entry.name or entry.role) if entry.kind == "message" else entry.kind
        date = day(entry.time) if entry.time else "undated"
        show(f"{entry.key}  {date}  {who}: {preview(item.text, settings.tool_preview_length)}")
    if not results.items:
        say("Nothing matches.")


def _lines() -> Iterator[str]:
    while line := sys.stdin.buffer.readline(LARGEST + 1):
        if len(line) > LARGEST:
            raise BadInput(f"A query has more than {LARGEST // 10**6} MB. Give one query a line.")
        yield line.decode("utf-8-sig", "replace").rstrip("\r\n")


def _is_on(app: App) -> bool:
    if not app.caller.settings.enabled:
        say("Memory is switched off in the settings.")
    return app.caller.settings.enabled


def _print(block: Block, as_json: bool) -> None:
    if as_json:
        show_json({"text": block.text, "tokens": block.tokens, "items": list(map(_described, block.items))})
    elif block.text:
        show(block.text)
    else:
        say("Nothing would be added to the prompt.")


def _described(item: Item) -> dict[str, object]:
    entry = item.entry
    return {
        "id": entry.key,
        "kind": entry.kind,
        "text": item.text,
        "chat": entry.scope.chat or None,
        "source_id": entry.source_id or None,
    }
