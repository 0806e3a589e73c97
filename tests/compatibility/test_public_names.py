"""A name that a release's manual showed stays. public-names.txt lists those outside Python."""

import re
from contextlib import closing
from pathlib import Path

import click

import honcho_memory
from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.cli.main import cli
from honcho_memory.helpers.coding.tools import descriptions
from honcho_memory.helpers.remote import wire
from honcho_memory.helpers.settings.schema import FIELDS, OLDER_VARIABLES, VARIABLES

PINNED = Path(__file__).with_name("public-names.txt")


def command_line(command, path):
    yield path
    for option in command.params:
        yield from (f"{path} {flag}" for flag in option.opts if isinstance(option, click.Option))
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from command_line(command.get_command(None, name), f"{path} {name}")


def names():
    yield from command_line(cli, "cli")
    yield from (f"command /{path.name.partition('.')[0]}" for path in PLUGIN_DIR.glob("commands/*.yaml"))
    for tool in (path.stem for path in PLUGIN_DIR.glob("tools/honcho_*.py")):
        # A tool's prompt names only the usual arguments; the manual has them all.
        described = re.search(
            rf"(?m)^\| `{tool}` \|(.*?)\|", (PLUGIN_DIR / "docs/commands.md").read_text("utf-8")
        )[1]
        yield from (f"tool {tool} {argument}" for argument in re.findall(r"`(\w+)`", described))
    for tool in descriptions():
        yield from (f"mcp {tool['name']} {argument}" for argument in tool["inputSchema"]["properties"])
    yield from (f"route {path.stem}" for path in PLUGIN_DIR.glob("api/*.py"))
    yield from (f"setting {key}" for key in FIELDS)
    yield from (f"setting {key} {choice}" for key, field in FIELDS.items() for choice in field.choices or ())
    yield from (f"variable {name}" for name in VARIABLES)
    yield from (f"variable {name}" for older in OLDER_VARIABLES.values() for name in older)
    yield from (f"metadata {value}" for value in vars(wire).values() if str(value).startswith("hm_"))


def test_no_name_of_a_released_manual_is_gone():
    assert set(PINNED.read_text(encoding="utf-8").splitlines()) - set(names()) == set()


def test_the_root_offers_the_names_of_the_python_page():
    shown = "BadInput Block Caller Entry Finding Item Known Memory Notice Origin Outcome Plan Problem Saved"
    for name in [*shown.split(), "Settings", "Target", "local_embedder"]:
        assert getattr(honcho_memory, name).__name__ == name


def test_the_verbs_take_the_arguments_of_the_python_page(tmp_path):
    memory = honcho_memory.Memory(tmp_path, print, background=False, embedder_for=lambda settings: None)
    with closing(memory):
        caller = memory.caller(honcho_memory.Origin(chat="one", project="site"))
        later = memory.caller(honcho_memory.Origin("two", "site"))
        entry = memory.record(caller=caller, role="user", text="The parcel went to Ghent.")
        saved = memory.remember(caller=caller, text="I row on Sundays.", note_type="identity", replaces="")
        [[known]] = memory.about(caller=caller).values()
        briefing = memory.reader.briefing(caller=later)
        recall = memory.reader.recall(caller=later, text="Where did the parcel go?", budget=300)
        plan = memory.forgetting.plan(caller=caller, target=honcho_memory.Target(kind="match", value="Ghent"))

        assert known.note.key == saved.note.key
        assert "I row on Sundays." in briefing.text
        assert ([item.entry.key for item in recall.items], recall.tokens > 0) == ([entry.key], True)
        assert memory.forget(plan=plan).forgotten == 1
        memory.sync(seconds=0)
        assert {type(finding) for finding in memory.examine(caller=caller)} == {honcho_memory.Finding}


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (PLUGIN_DIR / "docs/python.md").read_text(encoding="utf-8")

    exec(page.partition("```python")[2].partition("```")[0], {})

    printed = capsys.readouterr().out
    assert all(text in printed for text in ("] I am allergic to sesame.", "Forgot 2 entries"))


def test_every_name_of_the_package_can_be_imported():
    assert all(getattr(honcho_memory, name) for name in honcho_memory.__all__)
