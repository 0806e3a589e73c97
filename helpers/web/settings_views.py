"""Serves the settings page, with a row for each field of the schema, and saves it."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from flask import Response, jsonify

from ..base.errors import BadInput, Problem
from ..honcho_helper import Memory
from ..remote import probe
from ..services.takeover import Takeover
from ..settings import files, older, saving, schema
from ..settings.resolve import CLOUD_URL, DEFAULT_SOURCE, Settings, address_of
from ..settings.saving import Review
from ..settings.schema import FIELDS, KEY_VARIABLE, Field, Value
from .page_request import PageRequest
from .rendering import installed, render

_CONNECTION = ("endpoint", "url", "workspace")


@dataclass(frozen=True, slots=True)
class Note:
    """The words that stand beneath a control."""

    error: str
    origin: str
    is_override: bool
    #: A project or a profile has a value of its own.
    is_changed: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    """One setting, as the form shows it."""

    field: Field
    text: str
    #: What applies if the control is left empty.
    placeholder: str
    note: Note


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


def form(request: PageRequest) -> str:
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
    return render(
        "settings.html",
        address=request.http.path,
        project=project,
        profile=profile,
        groups=_groups(shown.raw, saving.starting_values(source, project, profile), review),
        review=review,
        key_variable=KEY_VARIABLE,
        key_source=_key_source(review.outcome),
        saved=saved,
        has_secrets=source.usr is not None,
        can_take_over=Takeover(request.memory.transfer).is_possible,
        **installed(),
    )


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
    notes = {name: _note(name, review) for name in keys}
    html = render("settings-checked.html", notes=notes, review=review)
    valid = {name: name not in review.errors for name in keys}
    response: Response = make_response(html, trigger={"honcho-checked": {"valid": valid}})
    return response


def check_all(request: PageRequest) -> Response:
    """Return why a save would be refused. The host reports a refused save without its reason."""
    errors = _review(request).errors
    return jsonify(errors=errors, refusal=saving.refusal(errors) if errors else "")


def try_connection(request: PageRequest) -> str:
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


def _verdict(kind: str, text: str, *, key_withheld: bool = False) -> str:
    result = {"kind": kind, "text": text, "key_withheld": key_withheld}
    return render("settings-connection.html", result=result)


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


def _groups(raw: Mapping[str, object], starting: Mapping[str, Value], review: Review) -> dict[str, list[Row]]:
    """Return the rows of each section, in the schema's order."""
    sections: dict[str, list[Row]] = {}
    for key, field in FIELDS.items():
        given = starting[key] if schema.is_blank(raw.get(key)) else raw[key]
        if key not in review.errors:
            given = schema.read(field, given)
        elif field.type == "boolean":
            given = field.safe  # A switch cannot show a bad value, so it shows the one in effect.
        if key == "redact_patterns" and key not in review.errors and isinstance(given, list):
            given = list(dict.fromkeys([*_as_text(starting[key]).splitlines(), *given]))
        row = Row(field, _as_text(given), _as_text(starting[key]), _note(key, review))
        sections.setdefault(field.group, []).append(row)
    return sections


def _note(key: str, review: Review) -> Note:
    source, error = review.outcome.sources[key], review.errors.get(key, "")
    if source in (DEFAULT_SOURCE, files.SAVED_SOURCE):
        is_inherited = review.inherits and not error and key not in review.values
        own = "Changed here." if key != "redact_patterns" else "The inherited patterns apply as well."
        text = "Inherited." if is_inherited else own if review.inherits and not error else ""
        return Note(error, text, is_override=False, is_changed=text == own)
    if source in (files.HONCHO_FILE_SOURCE, older.SOURCE):
        return Note(error, "" if error else f"From {source}.", is_override=False)
    # Nothing from a secret is ever shown.
    is_shown = source.startswith("variable") and key not in review.outcome.faulty
    value = f": {_as_text(getattr(review.outcome, key))}" if is_shown else "."
    return Note(error, f"Overridden by the {source}{value}", is_override=True)


def _key_source(settings: Settings) -> str:
    """Return where the key was found, or nothing if there is none."""
    source = settings.sources[KEY_VARIABLE]
    if not settings.api_key:
        return ""
    return source if source == files.HONCHO_FILE_SOURCE else f"the {source}"


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return json.dumps(value, default=str)
