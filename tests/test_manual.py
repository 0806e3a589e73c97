"""The manual's links lead somewhere, and its commands exist."""

import re
import shlex

import pytest

from honcho_memory.helpers.base.paths import PLUGIN_DIR

PAGES = sorted([*PLUGIN_DIR.glob("*.md"), *PLUGIN_DIR.glob("docs/**/*.md")])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_and_commands(page, cli, tmp_path):
    text = page.read_text(encoding="utf-8")
    prose = re.sub(r"(?ms)^```.*?^```", "", text)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]
    for command in re.findall(r"(?m)^honcho-memory ([^[\n]*)$", text):
        assert cli(*shlex.split(command, comments=True), "--help").status == 0, command
