name: honcho_memory
title: Honcho Memory
description: Long-term memory across chats. Works at once with an embedded store; Honcho adds reasoning and one memory for many machines.
version: 0.3.0
settings_sections:
  - agent
per_project_config: true
per_agent_config: true
always_enabled: false
