name: about
description: Show what memory has noted about you.
argument_hint: "[subject | words | review | history | undo ID | rename A to B]"
type: script
script_path: honcho_command.py
