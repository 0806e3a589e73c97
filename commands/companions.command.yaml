name: companions
description: List your companions, talk to them, and manage them.
argument_hint: "[show | talk | primary | shuffle | export | retire NAME | ask-all QUESTION | rename NAME NEW | import FILE]"
type: script
script_path: honcho_command.py
