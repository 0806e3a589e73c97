name: private
description: Keep this chat out of memory, or stop doing so.
argument_hint: "[on|off]"
type: script
script_path: honcho_command.py
