name: honcho-setup
description: Open the Honcho Memory settings.
type: script
script_path: honcho_command.py
