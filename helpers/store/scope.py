"""Holds the one rule for what a scope may read. Every read on behalf of a caller goes through it."""

import json
from dataclasses import dataclass

from ..base.model import Scope

#: Added to an entry's `archived` when a restore takes it out of memory. Only a forget still sees it.
SET_ASIDE = 2


@dataclass(frozen=True, slots=True)
class View:
    """What a scope may see, given the projects that are isolated now.

    A person sees only their own entries. An isolated project sees only itself. Nobody else sees it,
    nor what was stored while it was isolated.
    """

    scope: Scope
    isolated_projects: frozenset[str]
    with_set_aside: bool = False

    def allows(self, other: Scope) -> bool:
        if other.person != self.scope.person:
            return False
        if other.project == self.scope.project:
            return True
        return not (self.scope.isolated or other.isolated or other.project in self.isolated_projects)

    @property
    def sql(self) -> str:
        """Return the rule of `allows` as a condition on `entries AS e`, to be run with `parameters`."""
        return self.scope_sql if self.with_set_aside else f"{self.scope_sql} AND e.archived < {SET_ASIDE}"

    @property
    def scope_sql(self) -> str:
        """Return that condition for any table `e` with a person, a project and `isolated`."""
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
            "view_hidden": json.dumps(sorted(self.isolated_projects)) if self.isolated_projects else "[]",
        }
