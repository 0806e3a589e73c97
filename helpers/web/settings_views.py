"""The views of the settings page. None of them saves: that is done by whoever shows the page."""

import json
import re

from flask import Request, Response, jsonify

from ..base.errors import BadInput
from ..honcho_helper import Memory
from ..settings import files, saving
from ..settings.schema import FIELDS, KEY_VARIABLE
from ..setup import assets, packages
from . import connection, htmx, settings_form
from .rendering import render


def form(memory: Memory, request: Request) -> Response:
    """The whole form, filled with the JSON object in `values`, or else with what is saved."""
    project, profile = _scope(request)
    saved = memory.settings.saved(project, profile)
    shown = files.saved_layer(_posted_object(request)) if "values" in request.form else saved
    # On a reset, and where nothing is saved, the host hands over the global starting values for any scope.
    if shown.raw == saving.starting_values(memory.settings):
        shown = files.saved_layer({})
    elif project or profile:
        # The host hands over the narrowest file that exists, which may be a wider scope's.
        shown = saved
    review = saving.review(memory.settings, project, profile, shown.raw)
    html = render(
        "settings.html",
        address=request.path,
        project=project,
        profile=profile,
        htmx=htmx.script(),
        groups=settings_form.groups(
            shown.raw, saving.starting_values(memory.settings, project, profile), review
        ),
        review=review,
        key_variable=KEY_VARIABLE,
        key_source=settings_form.key_source(review.outcome),
        saved=saved,
        has_secrets=memory.settings.usr is not None,
        lacking=[advice for advice in (packages.advice(), assets.advice()) if advice],
    )
    return Response(html, mimetype="text/html")


def check_field(memory: Memory, request: Request) -> Response:
    """For htmx: the note of the field being typed in, and whatever else depends on that field."""
    key = htmx.trigger_name(request)
    if key not in FIELDS:
        raise BadInput("No such setting.")
    review = _review(memory, request)
    keys = [key, "url"] if key == "endpoint" else [key]
    notes = {name: settings_form.note(name, review) for name in keys}
    html = render("settings-checked.html", notes=notes, review=review)
    return htmx.fragment(html, {"honcho-checked": {"valid": {n: n not in review.errors for n in keys}}})


def check_all(memory: Memory, request: Request) -> Response:
    """Asked before a save, since the host reports a refused save without its reason."""
    errors = _review(memory, request).errors
    return jsonify(errors=errors, refusal=saving.refusal(errors) if errors else "")


def try_connection(memory: Memory, request: Request) -> Response:
    result = connection.attempt(memory, *_scope(request), _fields(request))
    return Response(render("settings-connection.html", result=result), mimetype="text/html")


def _review(memory: Memory, request: Request) -> saving.Review:
    return saving.review(memory.settings, *_scope(request), _fields(request))


def _fields(request: Request) -> dict[str, object]:
    # A switch that is on follows its hidden "false".
    return {key: request.form.getlist(key)[-1] for key in FIELDS if key in request.form}


def _scope(request: Request) -> tuple[str, str]:
    project, profile = request.form.get("_project", ""), request.form.get("_profile", "")
    if any(name == ".." or re.search(r"[/\\\0]", name) for name in (project, profile)):
        raise BadInput("That is not the name of a project or of an agent profile.")
    return project, profile


def _posted_object(request: Request) -> dict[str, object]:
    try:
        posted = json.loads(request.form["values"])
    except (ValueError, RecursionError):
        posted = None
    if not isinstance(posted, dict):
        raise BadInput("values must be a JSON object.")
    return posted
