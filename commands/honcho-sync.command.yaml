name: honcho-sync
description: Sync with Honcho and your other machines now, retry what was set aside, or upload the backlog.
argument_hint: "[retry|move|backlog|rewrite SESSION]"
type: script
script_path: honcho_command.py
