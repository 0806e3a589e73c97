"""The tools of the MCP server: what each is called, takes and answers. They act as the owner."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import yaml

from ..base.errors import BadInput
from ..base.paths import PLUGIN_DIR
from ..base.plain import neutralise
from ..base.prompts import phrase, template
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..services.tools import text_argument
from ..work import reports

_MOST_LISTED = 60


@cache
def descriptions() -> list[dict[str, Any]]:
    """In the protocol's own form."""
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


def run(memory: Memory, caller: Caller, name: str, arguments: Mapping[str, object]) -> str:
    """Raises `Problem`."""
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
                f"{card.companion.name}: {card.companion.role.purpose} ({card.record})" for card in cards
            ]
            return _listed(lines, "companions")
        case "honcho_companion_briefing":
            role = memory.companions.revised(caller, memory.companions.roster.find(companion)).prompt
            return f"{role}\n\n{_briefing(memory, caller, arguments)}"
        case "honcho_briefing":
            return _briefing(memory, caller, arguments)
        case "honcho_about":
            subjects = memory.about(caller).items()
            return _listed(
                [f"{subject}: {known}" for subject, every in subjects for known in every[:_MOST_LISTED]],
                "notes",
            )
        case "honcho_lessons":
            query, category = text_argument(arguments, "query"), text_argument(arguments, "category")
            found = memory.work.lessons(caller, query, category)[:_MOST_LISTED]
            return _listed([reports.lesson_line(lesson) for lesson in found], "lessons")
    return memory.tools.answer(name, caller, arguments)


def _briefing(memory: Memory, caller: Caller, arguments: Mapping[str, object]) -> str:
    loaded = memory.reader.load(caller, text_argument(arguments, "topic"))
    return "\n".join(filter(None, [loaded.trouble, loaded.block.text or phrase("tools.empty")]))


def _listed(lines: list[str], what: str) -> str:
    if not lines:
        return phrase(f"tools.no_{what}")
    text = "\n".join(f"- {neutralise(line)}" for line in lines)
    return template("results", source=phrase(f"tools.{what}"), lines=text)
