"""Renders the pages' templates, with every value escaped."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..paths import PLUGIN_DIR
from ..text import storable

# Our own environment: the host's application is never configured or extended.
_TEMPLATES = Environment(
    loader=FileSystemLoader(PLUGIN_DIR / "webui" / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: object) -> str:
    return storable(_TEMPLATES.get_template(template).render(values))
