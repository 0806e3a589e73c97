"""status, doctor, watch and install."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from ..base.text import counted
from ..setup.lay import lay_into
from .shell import Shell, say, show, show_json


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--digest", is_flag=True, help="Tell of the last seven days instead.")
@click.pass_obj
def status(shell: Shell, as_json: bool, digest: bool) -> None:
    """Show what is stored, queued, uploaded, processed and spent."""
    if digest:
        lines = shell.memory.digest.lines(shell.caller)
        if as_json:
            show_json({"lines": list(map(asdict, lines))})
        for line in () if as_json else lines:
            show("\n  ".join([line.text, *line.examples]))
        return
    report = shell.memory.reporter.status(shell.caller)
    if as_json:
        show_json(asdict(report))
        return
    for label, text in report.rows():
        show(f"{label:<11}{text}")


@click.command()
@click.option("--remove-secrets", is_flag=True, help="First redact the secrets that are stored.")
@click.pass_obj
def doctor(shell: Shell, remove_secrets: bool) -> int:
    """Check packages, settings, store and connection, and say how to mend each."""
    if remove_secrets:
        show(f"Redacted {counted(shell.memory.secrets.remove(), 'entry', 'entries')}.")
        if shell.caller.destination:
            say("Honcho cannot delete one message of a session, so change any secret that was uploaded.")
    is_well = True
    for finding in shell.unchecked.examine(shell.caller):
        show(f"{'ok' if finding.is_well else 'MEND':<5}{finding.subject:<11}{finding.text}")
        is_well &= finding.is_well
    return 0 if is_well else 1


@click.command()
@click.pass_obj
def watch(shell: Shell) -> None:
    """Follow the debug log, until Ctrl-C."""
    log = shell.unchecked.log
    say(
        f"Following {log.path}."
        if shell.caller.settings.debug
        else "Nothing is logged until debug is switched on."
    )
    with suppress(KeyboardInterrupt):
        for line in log.follow():
            show(line.rstrip("\n"))


@click.command()
@click.argument("a0_dir", type=click.Path(path_type=Path))
@click.option(
    "--python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Agent Zero's Python, if it is not found by itself.",
)
def install(a0_dir: Path, python: Path | None) -> int:
    """Lay the plugin into an Agent Zero folder, with its dependencies."""
    report = lay_into(a0_dir, python)
    show("\n".join(report.lines))
    return 0 if report.complete else 1


COMMANDS = [status, doctor, watch, install]
