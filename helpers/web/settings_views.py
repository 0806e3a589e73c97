"""Serves the settings page, and saves it."""

import json
import re
from collections.abc import Iterable, Mapping

from flask import Response, jsonify

from ..base.errors import BadInput, Problem
from ..honcho_helper import Memory
from ..remote import probe
from ..services.takeover import Takeover
from ..settings import files, saving
from ..settings.resolve import CLOUD_URL, address_of
from ..settings.schema import FIELDS, KEY_VARIABLE
from . import settings_form
from .page_request import PageRequest
from .rendering import installed, render

_CONNECTION = ("endpoint", "url", "workspace")


def save(memory: Memory, project: str, profile: str, raw: Mapping[str, object]) -> None:
    """Save a scope's settings and put them into effect. The console and the host's own modal call this."""
    review = saving.review(memory.settings, project, profile, files.saved_layer(raw).raw)
    if review.errors:
        raise BadInput(saving.refusal(review.errors))
    try:
        saving.save(memory.settings, project, profile, review.values)
    except OSError as error:
        path = memory.settings.path(project, profile)
        raise Problem(f"Not saved: {path} cannot be written ({error.strerror}).") from None
    memory.wake()


def form(request: PageRequest) -> Response:
    """Return the whole form, filled with the JSON object in `values`, or else with what is saved."""
    source, (project, profile) = request.memory.settings, _scope(request)
    saved = source.saved(project, profile)
    shown = files.saved_layer(_posted_object(request)) if "values" in request.http.form else saved
    # On a reset, and where nothing is saved, the host hands over the global starting values for any scope.
    if shown.raw == saving.starting_values(source):
        shown = files.saved_layer({})
    elif project or profile:
        # The host hands over the narrowest file that exists, which may be a wider scope's.
        shown = saved
    review = saving.review(source, project, profile, shown.raw)
    html = render(
        "settings.html",
        address=request.http.path,
        project=project,
        profile=profile,
        groups=settings_form.groups(shown.raw, saving.starting_values(source, project, profile), review),
        review=review,
        key_variable=KEY_VARIABLE,
        key_source=settings_form.key_source(review.outcome),
        saved=saved,
        has_secrets=source.usr is not None,
        can_take_over=Takeover(request.memory.transfer).is_possible,
        **installed(),
    )
    return Response(html, mimetype="text/html")


def check_field(request: PageRequest) -> Response:
    """Return the note of the field that is being typed in, and whatever else depends on that field."""
    try:
        # Not Htmx(app), which would replace the request class of the host's application.
        from htmx_flask import make_response
        from htmx_flask.requests import HtmxHeaders
    except ImportError:
        raise BadInput("The package htmx-flask is not installed.") from None
    key = HtmxHeaders(request.http.headers).trigger_name
    if key not in FIELDS:
        raise BadInput("No such setting.")
    review = _review(request)
    keys = [key, "url"] if key == "endpoint" else [key]
    notes = {name: settings_form.note(name, review) for name in keys}
    html = render("settings-checked.html", notes=notes, review=review)
    valid = {name: name not in review.errors for name in keys}
    response: Response = make_response(html, trigger={"honcho-checked": {"valid": valid}})
    return response


def check_all(request: PageRequest) -> Response:
    """Return why a save would be refused. The host reports a refused save without its reason."""
    errors = _review(request).errors
    return jsonify(errors=errors, refusal=saving.refusal(errors) if errors else "")


def try_connection(request: PageRequest) -> Response:
    """Test the connection that the unsaved settings describe. The key goes only to a saved address."""
    review = _review(request, _CONNECTION)
    wanted = review.outcome
    for key in _CONNECTION:
        if key in review.errors or key in wanted.faulty:
            why = review.errors.get(key) or f"the value from {wanted.sources[key]} is not valid."
            return _verdict("invalid", f"{FIELDS[key].title}: {why}")
    address, fault = address_of(wanted.endpoint, wanted.url, wanted.api_key, wanted.has_cloud_key)
    if fault:
        return _verdict("invalid", fault)
    if not address:
        return _verdict("embedded", "Nothing to connect to: memory stays in the embedded store.")
    saved = request.memory.settings.get(*_scope(request))
    is_cloud = saved.endpoint == "cloud" or saved.has_cloud_key
    trusted = {saved.url, CLOUD_URL} if is_cloud else {saved.url} - {CLOUD_URL}
    withheld = bool(wanted.api_key) and address not in trusted
    verdict = probe.check(address, wanted.workspace, "" if withheld else wanted.api_key)
    if withheld and verdict.kind == "refused":
        return _verdict("needs-key", f"{address} answers, and wants a key.", key_withheld=True)
    return _verdict(verdict.kind, verdict.text, key_withheld=withheld)


def _verdict(kind: str, text: str, *, key_withheld: bool = False) -> Response:
    result = {"kind": kind, "text": text, "key_withheld": key_withheld}
    return Response(render("settings-connection.html", result=result), mimetype="text/html")


def _review(request: PageRequest, keys: Iterable[str] = FIELDS) -> saving.Review:
    form = request.http.form
    # A switch that is on follows its hidden "false".
    posted = {key: form.getlist(key)[-1] for key in keys if key in form}
    return saving.review(request.memory.settings, *_scope(request), posted)


def _scope(request: PageRequest) -> tuple[str, str]:
    project, profile = request.http.form.get("_project", ""), request.http.form.get("_profile", "")
    if any(name == ".." or re.search(r"[/\\\0]", name) for name in (project, profile)):
        raise BadInput("That is not the name of a project or of an agent profile.")
    return project, profile


def _posted_object(request: PageRequest) -> dict[str, object]:
    try:
        posted = json.loads(request.http.form["values"])
    except (ValueError, RecursionError):
        posted = None
    if not isinstance(posted, dict):
        raise BadInput("values must be a JSON object.")
    return posted
