"""The one rule for what a scope may read. Every read of entries goes through it."""

import json
from dataclasses import dataclass

from ..base.model import Scope


@dataclass(frozen=True, slots=True)
class View:
    """What a scope may see, given the projects that are isolated now.

    A person sees only their own entries. An isolated project sees only itself. Nobody else sees it,
    nor what was stored while it was isolated.
    """

    scope: Scope
    isolated_projects: frozenset[str]

    def allows(self, other: Scope) -> bool:
        if other.person != self.scope.person:
            return False
        if other.project == self.scope.project:
            return True
        return not (self.scope.isolated or other.isolated or other.project in self.isolated_projects)

    @property
    def sql(self) -> str:
        """`allows` as a condition on `entries AS e`, to be run with `parameters`."""
        if self.scope.isolated:
            return "e.person = :view_person AND e.project = :view_project"
        others = "NOT e.isolated"
        if self.isolated_projects:
            others += " AND e.project NOT IN (SELECT value FROM json_each(:view_hidden))"
        return f"e.person = :view_person AND (e.project = :view_project OR {others})"

    @property
    def parameters(self) -> dict[str, object]:
        return {
            "view_person": self.scope.person,
            "view_project": self.scope.project,
            "view_hidden": json.dumps(sorted(self.isolated_projects)),
        }
