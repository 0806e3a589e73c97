name: honcho-sync
description: Deliver to Honcho now, send set-aside messages again, or upload the backlog.
argument_hint: "[retry|backlog]"
type: script
script_path: honcho_command.py
