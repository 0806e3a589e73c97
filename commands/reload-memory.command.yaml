name: reload-memory
description: Fetch memory afresh, and replace this chat's briefing.
type: script
script_path: honcho_command.py
