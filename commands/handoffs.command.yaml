name: handoffs
description: List, resume and complete unfinished work.
argument_hint: "[show ID | resume ID | complete ID | new [title]]"
type: script
script_path: honcho_command.py
