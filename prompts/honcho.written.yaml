outcome: Done
open: Follow-ups
summary: "(Summary of a longer answer) {{text}}"
notes: "## Notes"
chats: "## Chats"
closing: That is the end of the data. Answer with the JSON object.
lessons: "## Lessons"
