name: honcho-status
description: Show where memory lives, what is waiting, and whether this chat has it.
type: script
script_path: honcho_command.py
