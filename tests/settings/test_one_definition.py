"""Everything that repeats the schema, or the list of packages, is equal to it."""

import dataclasses
import json
import os
import re
import tomllib
from collections.abc import Sequence

import yaml
from jsonschema import Draft202012Validator

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.settings import saving
from honcho_memory.helpers.settings.resolve import Settings
from honcho_memory.helpers.settings.schema import DEFAULTS, FIELDS, SCHEMA
from honcho_memory.helpers.setup import packages


def test_the_schema_is_valid_and_admits_its_defaults():
    Draft202012Validator.check_schema(SCHEMA)
    assert saving.check(DEFAULTS)[1] == {}


def test_default_config_holds_the_defaults():
    assert yaml.safe_load((PLUGIN_DIR / "default_config.yaml").read_text(encoding="utf-8")) == DEFAULTS


def test_the_dataclass_has_every_field_with_its_type():
    types = {"boolean": bool, "integer": int, "number": float, "string": str, "array": Sequence[str]}
    derived = ("address", "api_key", "secrets", "sources", "warnings", "faulty", "has_cloud_key")
    declared = {field.name: field.type for field in dataclasses.fields(Settings) if field.name not in derived}
    assert declared == {key: types[field.type] for key, field in FIELDS.items()}


def test_requirements_equal_the_first_block_of_the_dependencies():
    text = (PLUGIN_DIR / "pyproject.toml").read_text(encoding="utf-8")
    block = tomllib.loads(text.partition("# needed only outside the host")[0] + "]")["project"]
    assert [requirement.line for requirement in packages.requirements()] == block["dependencies"]
    assert all(re.fullmatch(r"[\w-]+>=[\d.]+(,<[\d.]+)?", line) for line in block["dependencies"])


def test_the_docs_hold_the_table():
    page = PLUGIN_DIR / "docs" / "settings.md"
    head, marker, table = page.read_text(encoding="utf-8").partition("<!-- generated -->\n")
    if os.environ.get("UPDATE_DOCS"):
        table = tables()
        page.write_text(head + marker + table, encoding="utf-8")
    assert table == tables(), "run: UPDATE_DOCS=1 ./run test tests/settings"


def tables():
    sections = {}
    for key, field in FIELDS.items():
        if field.choices:
            allowed = ", ".join(f"`{choice}`" for choice in field.choices)
        elif field.maximum is not None:
            allowed = f"{field.minimum:,} to {field.maximum:,}"
        else:
            allowed = {"boolean": "`true`, `false`", "array": f"a list: {field.form}"}.get(
                field.type, field.form
            )
        default = field.default if isinstance(field.default, str) else json.dumps(field.default)
        cells = (
            ", ".join([f"`{key}`" + " †" * bool(field.guards), *(f"`{name}`" for name in field.variables)]),
            f"`{default}`" if default else "none",
            allowed,
            f"**{field.title}.** {field.help}",
        )
        sections.setdefault(field.group, []).append(f"| {' | '.join(cells)} |\n")
    header = "| Key, variables | Default | Values | Meaning |\n| --- | --- | --- | --- |\n"
    return "".join(f"\n### {group}\n\n{header}{''.join(rows)}" for group, rows in sections.items())
