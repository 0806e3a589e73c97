"""Names the chats in Agent Zero that still show what a forget takes from memory."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from ..base import coerce
from ..base.model import MESSAGE, Entry
from ..base.text import clip

_MOST_NAMED = 10


def still_showing(usr: Path | None, going: Iterable[Entry]) -> str:
    """Return a sentence with the titles of the saved chats that these messages are in, if any."""
    names = dict.fromkeys(entry.scope.chat for entry in going if entry.kind == MESSAGE)
    paths = [
        usr / "chats" / name / "chat.json" for name in names if usr and re.fullmatch(r"[\w-]{1,64}", name)
    ]
    if not (paths := [path for path in paths if path.is_file()]):
        return ""
    titles = ", ".join(f"“{_title(path)}”" for path in paths[:_MOST_NAMED])
    more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
    return f"These chats in Agent Zero still show it until you clear or delete them: {titles}{more}."


def _title(path: Path) -> str:
    try:
        title = coerce.to_text(coerce.to_dict(json.loads(path.read_bytes())).get("name"))
    except (OSError, ValueError):
        title = ""
    return clip(title, 60) or f"Chat {path.parent.name}"
