"""Describes and answers the tools that MCP clients and pi can call. They act as the memory's owner."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import yaml

from ..base.errors import BadInput
from ..base.paths import PLUGIN_DIR
from ..base.prompts import phrase, results
from ..base.sanitising import neutralise
from ..base.text import one_line
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..services.forget_plan import Target
from ..services.tools import TOOLS, asks_to_forget, listed, text_argument
from ..work import reports

_MOST_LISTED, _MOST_NOTES = 60, 200


@cache
def descriptions() -> list[dict[str, Any]]:
    """Return what each tool is called and takes, in the protocol's own form."""
    described = yaml.safe_load((PLUGIN_DIR / "prompts" / "honcho.mcp.yaml").read_text(encoding="utf-8"))
    return [
        {
            "name": name,
            "description": tool["description"],
            "inputSchema": {
                "type": "object",
                "properties": tool["arguments"],
                "required": tool.get("required", []),
            },
            "annotations": {"readOnlyHint": tool.get("read_only", False)},
        }
        for name, tool in described.items()
    ]


def call(memory: Memory, caller: Caller, name: str, arguments: Mapping[str, object]) -> str:
    """Return a tool's answer, or raise `Problem`."""
    names = [tool["name"] for tool in descriptions()]
    if name not in names:
        raise BadInput(phrase("tools.one_of", name="name", choices=", ".join(names)))
    if not caller.settings.enabled:
        raise BadInput(phrase("tools.off"))
    if companion := text_argument(arguments, "companion"):
        caller = replace(caller, companion=memory.companions.roster.find(companion).key)
    match name:
        case "honcho_companion_briefing" if not companion:
            cards = memory.companions.cards(caller)
            lines = [
                f"{each.companion.name}: {each.companion.role.purpose} ({each.record})" for each in cards
            ]
            return _listed(lines, "companions")
        case "honcho_companion_briefing":
            role = memory.companions.revised(caller, memory.companions.roster.find(companion)).prompt
            return f"{role}\n\n{_briefing(memory, caller, arguments)}"
        case "honcho_briefing":
            return _briefing(memory, caller, arguments)
        case _ if asks_to_forget(name, arguments):
            return _forget_preview(memory, caller, text_argument(arguments, "forget"))
        case "honcho_about":
            pages = memory.about(caller)
            lines = [f"{subject}: {known}" for subject, page in pages.items() for known in page]
            more = [phrase("tools.more_notes", subjects=", ".join(pages))] if lines[_MOST_NOTES:] else []
            return _listed([*lines[:_MOST_NOTES], *more], "notes")
        case "honcho_lessons":
            query, category = text_argument(arguments, "query"), text_argument(arguments, "category")
            found = memory.work.lessons(caller, query, category)[:_MOST_LISTED]
            return _listed([reports.lesson_line(lesson) for lesson in found], "lessons")
    return TOOLS[name](memory, caller, arguments)


def _briefing(memory: Memory, caller: Caller, arguments: Mapping[str, object]) -> str:
    loaded = memory.reader.load(caller, text_argument(arguments, "topic"))
    text = loaded.block.text or phrase("tools.empty", budget=caller.settings.context_tokens)
    return "\n".join(filter(None, [loaded.trouble, text]))


def _forget_preview(memory: Memory, caller: Caller, words: str) -> str:
    """Return what would be forgotten, and how the user confirms it. No tool does."""
    plan = memory.forgetting.plan(caller, Target("match", words), is_previewed=True)
    if not plan.size:
        return phrase("tools.forget_nothing")
    lines = [*(f"{item.number}. {item.line}" for item in plan.items), plan.unlisted, *plan.notes]
    source = phrase("tools.forget_listed", size=plan.size)
    is_remote = caller.checkout and caller.checkout.is_remote
    place = ["--url", "ADDRESS"] if is_remote else ["--data", str(memory.store.folder)]
    place += [] if caller.is_owner else ["--person", caller.scope.person]
    command = ["honcho-memory", *place, "forget", f"--match={one_line(words)}"]
    how = phrase("tools.forget_how", command=shlex.join(command))
    return f"{results(source, map(neutralise, filter(None, lines)))}\n{how}"


def _listed(lines: list[str], what: str) -> str:
    return listed(f"tools.{what}", lines) if lines else phrase(f"tools.no_{what}")
