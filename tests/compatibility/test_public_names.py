"""A name that was released stays. public-names.txt only ever grows."""

import inspect
import os
import re
from dataclasses import fields
from pathlib import Path

import click

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.cli import mcp_tools
from honcho_memory.helpers.cli.main import cli
from honcho_memory.helpers.companions import catalogue
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.intake.origins import Origin
from honcho_memory.helpers.remote import wire
from honcho_memory.helpers.services.status import Status
from honcho_memory.helpers.settings.schema import FIELDS, OLDER_VARIABLES, VARIABLES
from honcho_memory.helpers.web import routes

PINNED = Path(__file__).with_name("public-names.txt")


def command_line(command, path):
    yield path
    for option in command.params:
        yield from (f"{path} {flag}" for flag in option.opts if isinstance(option, click.Option))
    for name, below in getattr(command, "commands", {}).items():
        yield from command_line(below, f"{path} {name}")


def names():
    yield from command_line(cli, "cli")
    yield from (f"cli status --json {field.name}" for field in fields(Status))
    yield from (f"command /{path.name.partition('.')[0]}" for path in PLUGIN_DIR.glob("commands/*.yaml"))
    for tool in (path.stem for path in PLUGIN_DIR.glob("tools/honcho_*.py")):
        # A tool's prompt names only the usual arguments; the manual has them all.
        described = re.search(
            rf"(?m)^\| `{tool}` \|(.*?)\|", (PLUGIN_DIR / "docs/commands.md").read_text("utf-8")
        )[1]
        yield from (f"tool {tool} {argument}" for argument in re.findall(r"`(\w+)`", described))
    for tool in mcp_tools.descriptions():
        yield from (f"mcp {tool['name']} {argument}" for argument in tool["inputSchema"]["properties"])
    yield from (f"route {path.stem}" for path in PLUGIN_DIR.glob("api/*.py"))
    yield from (f"route page?view={view}" for view in (*routes.VIEWS, *routes.DASHBOARD))
    yield from (f"setting {key}" for key in FIELDS)
    yield from (f"setting {key} {choice}" for key, field in FIELDS.items() for choice in field.choices or ())
    yield from (f"variable {name}" for name in VARIABLES)
    yield from (f"variable {name}" for older in OLDER_VARIABLES.values() for name in older)
    yield from (f"role {kind}" for kind in catalogue.roles())
    yield from (f"metadata {value}" for value in vars(wire).values() if str(value).startswith("hm_"))
    yield from (f"python Origin {field.name}" for field in fields(Origin))
    for name, method in inspect.getmembers(Memory, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            yield from (
                f"python Memory.{name} {argument}" for argument in inspect.signature(method).parameters
            )


def test_every_public_name_is_pinned_and_none_is_gone():
    pinned, present = set(PINNED.read_text(encoding="utf-8").splitlines()), set(names())
    if os.environ.get("UPDATE_DOCS"):
        pinned |= present
        PINNED.write_text("".join(f"{name}\n" for name in sorted(pinned)), encoding="utf-8")

    assert pinned - present == set(), "programs that were written against a release rely on these"
    assert present - pinned == set(), "run: UPDATE_DOCS=1 ./run test tests/compatibility"
