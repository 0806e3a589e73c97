name: remember
description: Save a note.
argument_hint: "TEXT"
type: script
script_path: honcho_command.py
