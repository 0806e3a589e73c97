name: hatch
description: Create a companion with its own memory, from a role or a purpose.
argument_hint: '[ROLE [name] | "a purpose" [--family N]]'
type: script
script_path: honcho_command.py
