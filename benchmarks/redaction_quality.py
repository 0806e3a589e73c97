"""Scores redaction on the model-labelled lines, and prints what it would change in some folders.

./run python benchmarks/redaction_quality.py [FOLDER ...]
"""

import re
import sys
from pathlib import Path

from honcho_memory.helpers.intake.redaction import redact

LABELLED = Path(__file__).parents[1] / "tests/intake/model-labelled"


def score(name: str) -> tuple[list[str], list[str], int, int]:
    """The secrets that stay and the harmless lines that change; and how many of each there are."""
    lines = [line.replace("⏎", "\n") for line in (LABELLED / name).read_text(encoding="utf-8").splitlines()]
    secrets, harmless = [line for line in lines if "⟦" in line], [line for line in lines if "⟦" not in line]

    def stays(line: str) -> bool:
        kept = redact(re.sub("[⟦⟧]", "", line), {})
        around = re.sub("⟦.*?⟧", " ", line)
        pieces = (each[at : at + 4] for each in re.findall("⟦(.*?)⟧", line) for at in range(len(each) - 3))
        return any(piece in kept and piece not in around + "[redacted]" for piece in pieces)

    changed = [line for line in harmless if redact(line, {}) != line]
    return list(filter(stays, secrets)), changed, len(secrets), len(harmless)


def scan(folder: Path) -> None:
    total = changed = 0
    for path in sorted(path for path in folder.rglob("*") if path.is_file() and ".min." not in path.name):
        lines = [line for line in path.read_text("utf-8", "replace").splitlines() if len(line) < 400]
        for line in lines if "\ufffd" not in "".join(lines) else ():
            total += 1
            if (kept := redact(line, {})) != line:
                changed += 1
                print(f"  {line.strip()[:110]}\n      {kept.strip()[:110]}")
    print(f"{folder}: {changed:,} of {total:,} lines changed")


if __name__ == "__main__":
    for file in sorted(LABELLED.glob("*.txt")):
        kept, damaged, secrets, harmless = score(file.name)
        print(
            *(f"  kept: {line!r}" for line in kept), *(f"  damaged: {line!r}" for line in damaged), sep="\n"
        )
        print(f"{file.name}: {secrets - len(kept)} of {secrets} secrets removed,", end=" ")
        print(f"{harmless - len(damaged)} of {harmless} harmless lines unchanged")
    for name in sys.argv[1:]:
        scan(Path(name))
