name: lessons
description: List, search, edit, pin and delete lessons.
argument_hint: "[search WORDS | category NAME | stale | edit ID TEXT | pin ID | delete ID]"
type: script
script_path: honcho_command.py
