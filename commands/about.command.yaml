name: about
description: Show what memory has noted about you.
argument_hint: "[words | accept ID | reject ID]"
type: script
script_path: honcho_command.py
