name: load-memory
description: Brief this chat with what is remembered, and with what matches a topic.
argument_hint: "[topic]"
type: script
script_path: honcho_command.py
