"""Builds the ZIP that Agent Zero's installer takes, and the wheel, from a checkout: `./run package`."""

import argparse
import shutil
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from ..base.errors import Problem
from ..base.paths import PLUGIN_DIR, PLUGIN_NAME
from . import assets, install, packages


def build(output: Path) -> list[Path]:
    """Write the ZIP and the wheel to `output`, and return them. A failure leaves the folder as it was."""
    project = PLUGIN_DIR / "pyproject.toml"
    version = tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"]
    assets.install()
    with tempfile.TemporaryDirectory() as scratch:
        # From a clean copy: in the checkout, setuptools would ship what an earlier build left in build/.
        plugin, built = Path(scratch, PLUGIN_NAME), Path(scratch, "built")
        install.copy_plugin(plugin)
        for script in assets.htmx_path(plugin).parent.iterdir():
            if script != assets.htmx_path(plugin):
                script.unlink()
        built.mkdir()
        _zip(plugin, built / f"{PLUGIN_NAME}-{version}.zip")
        shutil.copy(project, plugin)
        packages.run(
            [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", str(built), str(plugin)], built
        )
        output.mkdir(parents=True, exist_ok=True)
        return [Path(shutil.copy(path, output)) for path in sorted(built.iterdir(), reverse=True)]


def _zip(plugin: Path, target: Path) -> None:
    """Pack the plugin inside one folder, so that unpacking it by hand gives the right name."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(plugin.rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(plugin.parent))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run package", description="Build the ZIP and the wheel.")
    parser.add_argument("folder", nargs="?", type=Path, default=PLUGIN_DIR / "dist", help="default: dist/")
    try:
        print(*build(parser.parse_args().folder), sep="\n")
    except (Problem, OSError) as failure:
        print(f"Nothing was built: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
