"""Agent Zero's "Execute" button for the plugin: runs `honcho-memory doctor` on this installation.

With arguments it runs that command instead, such as `mcp`.
"""

import importlib
import os
import sys

# Not resolved: where the folder is a link, the data lies beside the link.
PLUGIN = os.path.dirname(os.path.abspath(__file__))


def main() -> int:
    # In place of this folder, whose `helpers` and `tools` must not become top-level packages.
    sys.path[0] = plugins = os.path.dirname(PLUGIN)
    in_host = os.path.basename(plugins) == "plugins"
    data = ["--data", os.path.join(os.path.dirname(plugins), "honcho_memory")] if in_host else []
    try:
        start = importlib.import_module(f"{os.path.basename(PLUGIN)}.helpers.cli.start")
        return int(start.main([*data, *(sys.argv[1:] or ["doctor"])]))
    except (ImportError, SyntaxError) as error:
        print(f"Honcho Memory cannot load: {error}")
        print(f"Run: {sys.executable} -m pip install click -r {os.path.join(PLUGIN, 'requirements.txt')}")
        print("If that does not help, reinstall the plugin. What it has stored is not affected.")
        return 1


if __name__ == "__main__":
    sys.exit(main())
