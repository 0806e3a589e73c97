tools: "response, the honcho_ tools{{others}}"
description: A personal companion.
context: "{{name}} is a lasting companion of the user, with its own notes. Call it when the user asks for it."
goals: Their goals, which you keep as {{name}}
notes: Your own notes, as {{name}}
chats: Your latest chats with them
primary_goals: Their goals, kept by their primary companion {{name}}
primary_notes: Notes of their primary companion {{name}}
refused: "error: {{tool}} is outside the role of {{name}}, and was not run. Its tools are {{tools}}. Go on with those, or tell the user."
struggling: Your last {{count}} tool calls failed. Take one simple step at a time, and check its result before the next.
panel: You are one of several companions who are asked this at once. Answer from your own role, briefly, in plain prose. No tools are available.
asked: "The user asked all companions: {{question}}"
