"""Agent Zero's "Execute" button for the plugin: runs `honcho-memory doctor` on this installation.

With arguments it runs that command instead, such as `mcp`.
"""

import importlib
import os
import sys
from pathlib import Path

# Not resolved: where the folder is a link, the data lies beside the link.
PLUGIN = Path(os.path.abspath(__file__)).parent


def main() -> int:
    # In place of this folder, whose `helpers` and `tools` must not become top-level packages.
    sys.path[0] = str(PLUGIN.parent)
    in_host = PLUGIN.parent.name == "plugins"
    try:
        cli = importlib.import_module(f"{PLUGIN.name}.helpers.cli.main")
    except (ImportError, SyntaxError) as error:
        print(f"Honcho Memory cannot load: {error}")
        print(f"Run: {sys.executable} -m pip install click -r {PLUGIN / 'requirements.txt'}")
        print("If that does not help, reinstall the plugin. What it has stored is not affected.")
        return 1
    data = ["--data", str(PLUGIN.parents[1] / "honcho_memory")] if in_host else []
    return int(cli.main([*data, *(sys.argv[1:] or ["doctor"])]))


if __name__ == "__main__":
    sys.exit(main())
