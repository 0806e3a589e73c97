name: write-up
description: Have the utility model write notes of your old chats.
argument_hint: "[confirm | cancel]"
type: script
script_path: honcho_command.py
