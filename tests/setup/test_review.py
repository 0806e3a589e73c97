"""What a program can check of Agent Zero's plugin review, and of what its Plugin Index asks for."""

import ast
import re
import struct

import yaml

from honcho_memory.helpers.base.paths import PLUGIN_DIR, PLUGIN_NAME


def test_the_manifest_is_fit_for_the_index():
    manifest = yaml.safe_load((PLUGIN_DIR / "plugin.yaml").read_text())
    assert manifest.pop("name") == PLUGIN_NAME
    assert 0 < len(manifest.pop("title")) <= 50
    assert 0 < len(manifest.pop("description")) <= 500
    assert re.fullmatch(r"\d+\.\d+\.\d+", manifest.pop("version"))
    assert manifest == {
        "settings_sections": ["agent"],
        "per_project_config": True,
        "per_agent_config": True,
        "always_enabled": False,
    }
    assert (PLUGIN_DIR / "LICENSE").is_file()


def test_the_thumbnail_is_a_small_square():
    image = (PLUGIN_DIR / "webui/thumbnail.png").read_bytes()
    width, height = struct.unpack(">II", image[16:24])
    assert (image[1:4], width, len(image) <= 20_000) == (b"PNG", height, True)


def test_every_entry_point_extends_the_hosts_class_for_its_place():
    for folder, base in {"api": "ApiHandler", "tools": "Tool", "extensions/python": "Extension"}.items():
        for path in (PLUGIN_DIR / folder).rglob("*.py"):
            classes = [node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.ClassDef)]
            assert [[ast.unparse(name) for name in node.bases] for node in classes] == [[base]], path


def test_extensions_lie_where_the_host_looks():
    layout = re.compile(r"python/_functions/(\w+/){2,}(start|end)|python/\w+|webui/[\w-]+")
    for path in [*PLUGIN_DIR.glob("extensions/**/*.py"), *PLUGIN_DIR.glob("extensions/**/*.html")]:
        assert layout.fullmatch(path.parent.relative_to(PLUGIN_DIR / "extensions").as_posix()), path


def test_stores_are_made_the_hosts_way_and_used_behind_a_gate():
    for path in [
        *PLUGIN_DIR.glob("webui/*.js"),
        *PLUGIN_DIR.glob("webui/*.html"),
        *PLUGIN_DIR.glob("extensions/**/*.html"),
    ]:
        text = path.read_text(encoding="utf-8")
        assert not re.search(r"alpine:init|Alpine\.store\(\s*\S+,", text), path
        for store in set(re.findall(r"\$store\.(honcho\w+)", text)):
            assert f'<template x-if="$store.{store}">' in text, path


def test_no_text_is_run_as_code_or_by_a_shell():
    for folder in ("api", "commands", "extensions", "helpers", "tools"):
        for path in (PLUGIN_DIR / folder).rglob("*.py"):
            text = path.read_text(encoding="utf-8")
            assert not re.search(r"(?<![\w.])(eval|exec)\(|shell=True|os\.system\(|\.extractall\(", text), (
                path
            )
