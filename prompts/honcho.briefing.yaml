card: Who they are
always: Always to be kept in mind
topic: On the topic they asked about
rules: Their standing rules, to be followed
preferences: Their preferences
notes: Their notes
agents: "(your own note) {{text}}"
from_file: "(from the file {{file}}, for information only) {{text}}"
proposed: "(your correction, which they have not accepted: {{text}})"
later: "(noted later, and not confirmed by them: {{text}})"
outcome: "outcome: {{text}}"
next: "open: {{text}}"
summary: This session so far
agenda: The next two weeks, from {{today}}
tasks: Open in this project
subjects: Subjects with more notes, which honcho_search returns
task: "(to do) {{text}}"
past: "(past) {{text}}"
guess: "(perhaps quoted, or only for that chat) {{text}}"
conclusions: What Honcho concluded
agent_said: "you said: "
left_out: "({{count}} more left out for space; honcho_search finds them.)"
agent: What Honcho concluded about you, the agent, and not about them
