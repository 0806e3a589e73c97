"""Imports point one way, and the few places that may touch the host or the SDK stay few."""

import ast
import graphlib
import re
import tomllib

import pytest
import yaml

from honcho_memory.helpers.base.paths import PLUGIN_DIR

HELPERS = PLUGIN_DIR / "helpers"
#: From the top. A folder imports only the rows below its own.
ROWS = (
    "host cli",
    "coding web",
    "honcho_helper",
    "services",
    "sync",
    "transfer vault",
    "work companions",
    "recall",
    "notes",
    "entries remote",
    "intake setup",
    "settings store",
    "base",
)
ROW_OF = {name: number for number, row in enumerate(ROWS) for name in row.split()}
SOURCE = sorted(HELPERS.rglob("*.py"))
ENTRY_POINTS = [
    path for name in ("extensions", "commands", "tools", "api") for path in (PLUGIN_DIR / name).rglob("*.py")
]


def imports(path):
    """(is it the plugin's own, the top-level name) of each import."""
    package = path.relative_to(PLUGIN_DIR).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((False, alias.name.split(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield False, node.module.split(".")[0]
        elif isinstance(node, ast.ImportFrom):
            parts = [
                *package[: len(package) - node.level + 1],
                *(node.module.split(".") if node.module else ()),
            ]
            yield from ((True, [*parts, alias.name][1]) for alias in node.names)


def folder_of(path):
    return path.relative_to(HELPERS).parts[0].removesuffix(".py")


def test_every_folder_has_a_row_and_only_the_memory_class_stands_beside_them():
    assert {folder_of(path) for path in SOURCE} == {*ROW_OF, "__init__"}


def test_a_folder_imports_only_rows_below_its_own():
    wrong = {
        f"{path.relative_to(HELPERS)} imports {name}"
        for path in SOURCE
        for is_own, name in imports(path)
        if is_own and name != folder_of(path) and ROW_OF.get(name, -1) <= ROW_OF[folder_of(path)]
    }
    assert wrong == set()


def imported_files(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            names = (base, *(base / alias.name for alias in node.names))
            yield from (file for name in names if (file := name.with_suffix(".py")).is_file())


def test_no_file_is_part_of_a_circle():
    graph = {path: set(imported_files(path)) for path in SOURCE}
    assert HELPERS / "base/errors.py" in graph[HELPERS / "cli/main.py"]
    # Raises CycleError, with the files of the circle.
    graphlib.TopologicalSorter(graph).prepare()


def test_the_manual_shows_the_same_rows():
    page = (PLUGIN_DIR / "docs/architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (`.*?) \|", page.partition("## Layout")[2].partition("\n## ")[0])
    assert [" ".join(re.findall(r"`(\w+)", row)) for row in rows] == list(ROWS)


@pytest.mark.parametrize(
    ("names", "allowed"),
    [({"honcho"}, ["remote/gateway.py"]), ({"helpers", "agent", "usr", "plugins", "honcho_memory"}, [])],
)
def test_who_imports_the_sdk_and_the_host(names, allowed):
    found = [path for path in SOURCE if any(not is_own and name in names for is_own, name in imports(path))]
    assert [path.relative_to(HELPERS).as_posix() for path in found] == allowed


def test_only_a0_touches_the_hosts_internals():
    touching = re.compile(
        r"host_module\(|\b(context|agent)\.(data|output_data|log|agent0|config|history|number)\b"
    )
    assert {path.parent.name for path in SOURCE if touching.search(path.read_text(encoding="utf-8"))} == {
        "a0"
    }


@pytest.mark.parametrize(("folder", "above"), [("a0", "hooks|commands"), ("hooks", "commands")])
def test_the_hosts_folders_form_no_circle(folder, above):
    for path in (HELPERS / "host" / folder).glob("*.py"):
        assert not re.search(rf"from \.\.({above})\b", path.read_text(encoding="utf-8")), path


def strings(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    return [n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def test_all_sql_is_in_the_store():
    sql = re.compile(r"\b(SELECT|INSERT|SET|DELETE FROM|PRAGMA|WHERE|ORDER BY)\s|\be\.\w+ (=|<|>|IN\b)")
    running = re.compile(r"\.execute(many|script)?\(|sqlite3\.connect|\.(scope_)?sql\b")
    found = [
        path.relative_to(PLUGIN_DIR).as_posix()
        for path in (*SOURCE, *ENTRY_POINTS)
        if path.parent.name != "store"
        if running.search(path.read_text(encoding="utf-8")) or any(map(sql.search, strings(path)))
    ]
    assert found == []


def test_only_the_schema_looks_into_an_entrys_data():
    digging = re.compile(r"(instr|json_\w+)\((nullif\()?(\w\.)?data\b|\bdata (LIKE|GLOB)")
    assert [path.name for path in SOURCE if any(map(digging.search, strings(path)))] == ["migrations.py"]


def test_each_hook_point_has_one_file():
    folders = [path.parent for path in (PLUGIN_DIR / "extensions/python").rglob("*.py")]
    assert len(folders) == len(set(folders))


def test_entry_points_reach_the_plugin_only_through_the_guard():
    for path in ENTRY_POINTS:
        assert {name for _, name in imports(path)} <= {"helpers", "pathlib", "typing", "flask"}, path
        assert "guard." in path.read_text(encoding="utf-8"), path


def test_extension_names_cannot_clash_with_another_plugins():
    assert all(
        "honcho" in path.name for path in (PLUGIN_DIR / "extensions").rglob("*.*") if path.suffix != ".pyc"
    )


def test_only_guards_and_workers_catch_everything():
    found = {
        path.relative_to(HELPERS).as_posix()
        for path in SOURCE
        if any(
            catch in path.read_text(encoding="utf-8")
            for catch in ("except Exception", "except BaseException")
        )
    }
    assert found <= {"cli/main.py", "base/worker.py", "recall/model_thread.py"}


def test_the_manifest_and_the_package_have_one_version():
    project = tomllib.loads((PLUGIN_DIR / "pyproject.toml").read_text())["project"]
    assert yaml.safe_load((PLUGIN_DIR / "plugin.yaml").read_text())["version"] == project["version"]
