problems: Problems
done: Done
follow_ups: Follow-ups
summary: "(Summary of a longer answer) {{text}}"
