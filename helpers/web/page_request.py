"""One request from a page, with whose memory it is about and the ways to answer it."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

from flask import Request, Response

from ..base.errors import BadInput
from ..base.model import OWNER
from ..base.text import storable
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..intake.origins import Origin
from . import reads
from .polling import Background, background
from .rendering import render

#: In place of a person, in a search.
EVERYONE = "*"


@dataclass
class PageRequest:
    memory: Memory
    http: Request

    def field(self, name: str) -> str:
        return storable(self.http.form.get(name, "")).replace("\r\n", "\n")

    def number(self, name: str) -> int:
        text = self.field(name) or "0"
        if not (text.isascii() and text.isdigit() and len(text) < 19):
            raise BadInput(f"{name} must be a whole number.")
        return int(text)

    @property
    def background(self) -> Background:
        return background(self.memory)

    @cached_property
    def caller(self) -> Caller:
        """Return the owner, in the memory of the person and the project that were picked."""
        person = self.field("person")
        return self.caller_in(OWNER if person in ("", EVERYONE) else person, self.field("project"))

    def caller_in(self, person: str, project: str) -> Caller:
        # The name becomes part of the path to that project's settings.
        if PurePath(project).anchor or ".." in PurePath(project).parts or len(project) > 255:
            raise BadInput("That is not the name of a project.")
        owner = self.memory.caller(Origin(project=project))
        return replace(owner, scope=replace(owner.scope, person=person))

    def part(self, template: str, **values: object) -> Response:
        """Render a fragment. It reaches a view with `to(NAME)`, and puts no stored value in an address."""
        path = self.http.path
        html = render(f"dashboard/{template}.html", to=lambda view: f"{path}?view={view}", **values)
        return Response(html, mimetype="text/html")

    def page(self, tab: str, **values: object) -> Response:
        """Render a tab's whole page, under the row of tabs."""
        scope = self.caller.scope
        places = reads.places(self.memory)
        return self.part(
            tab,
            tab=tab,
            scope=scope,
            settings=self.caller.settings,
            people=list(dict.fromkeys([*places.people, scope.person])),
            projects=list(dict.fromkeys(filter(None, [*places.projects, scope.project]))),
            isolated=places.isolated,
            **values,
        )
