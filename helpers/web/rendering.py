"""Renders the pages' templates, with every value escaped."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..base import kinds
from ..base.paths import PLUGIN_DIR
from ..base.text import clip, counted, storable
from ..remote.backlog import dollars
from . import showing

# Our own environment: the host's application is never configured or extended.
_TEMPLATES = Environment(
    loader=FileSystemLoader(PLUGIN_DIR / "webui" / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    clip=clip,
    counted=counted,
    dollars=dollars,
    excerpt=showing.excerpt,
    grouped="{:,}".format,
    label=lambda kind: kinds.of(kind).label or kind,
    marked=showing.marked,
    person=showing.person,
    when=showing.when,
)


def render(template: str, **values: object) -> str:
    return storable(_TEMPLATES.get_template(template).render(values))
