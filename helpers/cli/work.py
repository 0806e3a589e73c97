"""Defines the commands lessons and handoffs."""

import click

from ..intake.origins import Origin
from ..services.forgetting import Target
from ..work import reports
from ..work.handoffs import Change, Handoff
from ..work.lesson_rating import CATEGORIES, Lesson
from ..work.lessons import Learned
from .app import App, json_option, say, show, show_json

_id = click.argument("name", metavar="ID")
_text = click.argument("text", nargs=-1, required=True)
_categories = click.Choice(CATEGORIES, case_sensitive=False)
_MARKS = {
    "pin": "Have one in every briefing.",
    "unpin": "Let a pinned one take its chances again.",
    **dict.fromkeys(("confirm", "restore"), "Say that one is still true. An archived one comes back."),
}


def _group(name: str, about: str) -> click.Group:
    """Return a group that runs its command `list` when it is given none."""

    @click.group(name, invoke_without_command=True, help=about)
    @json_option
    @click.pass_context
    def group(context: click.Context, as_json: bool) -> None:
        context.default_map = {command: {"as_json": as_json} for command in group.commands}
        if context.invoked_subcommand is None:
            context.invoke(group.commands["list"], as_json=as_json)

    return group


lessons = _group("lessons", "List and keep lessons. With --project, that project's too.")
handoffs = _group("handoffs", "List and keep the handoffs of --project, or of no project.")


@lessons.command("list")
@click.option("--all", "archived", is_flag=True, help="Archived ones too.")
@json_option
@click.pass_obj
def list_lessons(app: App, archived: bool, as_json: bool) -> None:
    """List them, best first."""
    _print_lessons(app.memory.work.lessons(app.caller, archived=archived), as_json)


@lessons.command()
@_text
@json_option
@click.pass_obj
def search(app: App, text: tuple[str, ...], as_json: bool) -> None:
    """List those that match, archived ones too."""
    _print_lessons(app.memory.work.lessons(app.caller, " ".join(text), archived=True), as_json)


@lessons.command()
@click.argument("name", type=_categories)
@json_option
@click.pass_obj
def category(app: App, name: str, as_json: bool) -> None:
    """List one category."""
    _print_lessons(app.memory.work.lessons(app.caller, category=name), as_json)


@lessons.command()
@json_option
@click.pass_obj
def stale(app: App, as_json: bool) -> None:
    """List those that are much used, and unconfirmed for long."""
    _print_lessons([each for each in app.memory.work.lessons(app.caller) if each.needs_review], as_json)


@lessons.command()
@_text
@click.option("--category", "kind", type=_categories)
@click.option("--system", is_flag=True, help="For everywhere, even with --project.")
@click.pass_obj
def add(app: App, text: tuple[str, ...], kind: str | None, system: bool) -> None:
    """Save one. TEXT is "[category:] title - content"."""
    learned = app.memory.work.add_lesson(app.caller, " ".join(text), kind or "", system=system)
    show(reports.learned(learned, wanted_everywhere=system))


@lessons.command()
@_id
@_text
@click.pass_obj
def edit(app: App, name: str, text: tuple[str, ...]) -> None:
    """Give one new words, or a new "category:"."""
    _print_change(app.memory.work.edit_lesson(app.caller, name, " ".join(text)))


@click.pass_context
def _mark(context: click.Context, name: str) -> None:
    _print_change(context.obj.memory.work.mark_lesson(context.obj.caller, name, context.info_name))


for verb, about in _MARKS.items():
    lessons.command(verb, help=about)(_id(_mark))


@lessons.command()
@_id
@click.pass_obj
def delete(app: App, name: str) -> None:
    """Forget one, here and in Honcho."""
    memory = app.memory
    lesson = memory.work.lesson(app.caller, name)
    # The command line is the owner's, also when --person names whose lesson this is.
    owner = memory.caller(Origin())
    say(str(memory.forget(memory.forgetting.plan(owner, Target("entry", lesson.entry.key)).unseen())))
    show(f"Deleted lesson {lesson.id}: {lesson.text}")


@handoffs.command("list")
@click.option("--all", "archived", is_flag=True, help="Completed ones too.")
@json_option
@click.pass_obj
def list_handoffs(app: App, archived: bool, as_json: bool) -> None:
    """List them, latest first."""
    found = app.memory.work.handoffs(app.caller, archived=archived)
    if as_json:
        show_json({"handoffs": [_described(handoff) for handoff in found]})
    elif found:
        show("\n".join(map(reports.handoff_line, found)))
    else:
        say("No handoff is open here.")


@handoffs.command("show")
@_id
@json_option
@click.pass_obj
def show_handoff(app: App, name: str, as_json: bool) -> None:
    """Print one in full."""
    handoff = app.memory.work.handoff(app.caller, name)
    if as_json:
        show_json(_described(handoff))
    else:
        show("\n  ".join([reports.handoff_line(handoff), *reports.handoff_parts(handoff)]))


@handoffs.command()
@click.argument("title", nargs=-1, required=True)
@click.pass_obj
def new(app: App, title: tuple[str, ...]) -> None:
    """Begin one."""
    show(reports.begun(*app.memory.work.begin_handoff(app.caller, Change(" ".join(title)))))


@handoffs.command()
@_id
@click.pass_obj
def resume(app: App, name: str) -> None:
    """Bring a stale or completed one back into the briefing."""
    show(reports.changed(app.memory.work.resume_handoff(app.caller, name)))


@handoffs.command()
@_id
@click.pass_obj
def complete(app: App, name: str) -> None:
    """Mark one as done, and archive it."""
    show(reports.changed(app.memory.work.complete_handoff(app.caller, name)))


def _print_lessons(found: list[Lesson], as_json: bool) -> None:
    plain = ("id", "title", "content", "category", "uses", "velocity", "stars", "error", "failures")
    flags = ("pinned", "by_agent", "needs_review", "archived")
    if as_json:
        show_json({"lessons": [{name: getattr(each, name) for name in plain + flags} for each in found]})
    elif found:
        show("\n".join(map(reports.lesson_line, found)))
    else:
        say("There is no such lesson here.")


def _print_change(learned: Learned) -> None:
    show(reports.lesson_line(learned.lesson))
    if learned.archived:
        say(reports.made_room(learned))


def _described(handoff: Handoff) -> dict[str, object]:
    return {
        "id": handoff.id,
        "title": handoff.title,
        "status": handoff.status,
        "phase": handoff.phase,
        "stale": handoff.is_stale,
        "tried": [{"outcome": step.outcome, "text": step.text} for step in handoff.tried],
        "checkpoint": handoff.checkpoint,
        "next": handoff.next_steps,
        "files": handoff.files,
        "notes": handoff.notes,
    }
