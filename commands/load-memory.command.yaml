name: load-memory
description: Brief this chat with its memory, and with what matches a topic.
argument_hint: "[topic]"
type: script
script_path: honcho_command.py
