name: forget
description: Delete memories, after listing them and asking.
argument_hint: "TEXT | entry ID | chat | person ID | all"
type: script
script_path: honcho_command.py
