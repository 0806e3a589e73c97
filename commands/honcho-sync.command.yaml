name: honcho-sync
description: Deliver to Honcho now, retry what was set aside, or upload the backlog.
argument_hint: "[retry|backlog]"
type: script
script_path: honcho_command.py
