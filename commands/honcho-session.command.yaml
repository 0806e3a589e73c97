name: honcho-session
description: Show or choose the Honcho session of this chat.
argument_hint: "[list|new [name]|switch NAME|clear]"
type: script
script_path: honcho_command.py
