"""Defines the commands remember and forget."""

import sys

import click

from ..base.errors import BadInput, Problem
from ..notes.notes import TYPES
from ..services.forget_plan import Kind, Plan, Target, numbers_in
from .app import App, progress_of, say, show, yes_option


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--type", "note_type", type=click.Choice(TYPES, case_sensitive=False), help="Else its words tell."
)
@click.option(
    "--replaces", default="", metavar="NOTE", help="The id, or some words, of the note that this corrects."
)
@click.pass_obj
def remember(app: App, text: tuple[str, ...], note_type: str | None, replaces: str) -> None:
    """Save a note."""
    saved = app.memory.remember(app.caller, " ".join(text), note_type or "", replaces)
    show(f"{'Already noted' if saved.is_repeat else 'Saved'} as {saved.note.key}.")
    if app.caller.destination and not saved.is_repeat:
        say("It is queued for Honcho; sync, or a running Agent Zero, delivers it.")


@click.command()
@click.option("--chat", metavar="ID", help="Everything from this chat.")
@click.option("--entry", metavar="ID", help="One entry; search prints the ids.")
@click.option("--match", metavar="TEXT", help="What was said about this, and its repeats.")
@click.option("--person", metavar="ID", help="Everything of this person, such as telegram:1001.")
@click.option("--all", "everything", is_flag=True, help="Everything, of every person and project.")
@click.option("--expired", is_flag=True, help="The messages past retention_days that wait for you.")
@yes_option
@click.pass_obj
def forget(
    app: App,
    chat: str | None,
    entry: str | None,
    match: str | None,
    person: str | None,
    everything: bool,
    expired: bool,
    yes: bool,
) -> int:
    """Delete entries here, and queue their deletion in Honcho."""
    given: dict[Kind, str | None] = {"chat": chat, "entry": entry, "anywhere": match, "person": person}
    targets = [Target(kind, value) for kind, value in given.items() if value is not None]
    targets += [Target("all")] if everything else []
    targets += [Target("expired")] if expired else []
    if len(targets) != 1 or not (everything or expired or targets[0].value.strip()):
        raise click.UsageError(
            "Give one of --chat ID, --entry ID, --match TEXT, --person ID, --expired and --all."
        )
    if everything and app.project:
        raise click.UsageError("Nothing was forgotten: --all takes every project, so it refuses --project.")
    plan = progress_of("Searching")(app.memory.forgetting.plan)(app.caller, targets[0], is_previewed=not yes)
    if not plan.size:
        show(" ".join(["Nothing in memory matches that.", *plan.notes]))
        return 0
    if not yes:
        plan = _confirmed(plan)
    outcome = progress_of("Forgetting")(app.memory.forget)(plan)
    show(str(outcome))
    return 1 if outcome.damaged_files or outcome.is_vault_behind else 0


def _confirmed(plan: Plan) -> Plan:
    """Show the list, and return what the user agrees to. A mistyped answer is asked for again."""
    for line in filter(None, [*(f"{i.number}. {i.line}" for i in plan.items), plan.unlisted, *plan.notes]):
        say(line)
    while True:
        say(f"Forget {plan.size}? It cannot be undone. To leave items out, type: except 2 5 [y/N]")
        answer = sys.stdin.readline().strip().lower()
        if answer in ("", "n", "no"):
            raise Problem("Nothing was forgotten. --yes forgets without asking.")
        if answer in ("y", "yes"):
            return plan
        try:
            return plan.without(numbers_in(answer.partition("except")[2]))
        except BadInput as fault:
            say(str(fault))
