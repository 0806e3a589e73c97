lessons: Lessons. Apply them, and cite the [id] of one that you apply
own: your own, unconfirmed
unconfirmed: may be outdated, unconfirmed since {{day}}
solved: This error was solved before. Check that the cause is the same.
solutions: Solved before, if the cause is the same
unhelpful: "recent attempts in which it did not help: {{count}}"
recalled_drawn: "[{{id}}] ({{origin}})"
handoffs: Unfinished work. Keep it current with honcho_handoff, and do not repeat what failed
state: ({{status}}, {{phase}}, {{day}})
fail: "FAILED: {{text}}"
partial: "partly worked: {{text}}"
success: "worked: {{text}}"
tried: "tried: {{text}}"
checkpoint: "checkpoint: {{text}}"
next: "next: {{text}}"
files: "files: {{text}}"
note: "note: {{text}}"
earlier: "{{count}} more attempts: action show"
activity: What you last did here, latest first
ran: ran {{text}} ({{outcome}})
wrote: wrote {{text}} ({{outcome}})
ok: no error seen
failed: failed
running: was still running
unfinished: never finished
git: Git, when this briefing was made
detached: a detached head
head: On {{branch}} at {{commit}} {{subject}}
no_commit: On {{branch}}, with no commit yet
switched: The branch was switched since the last chat, which was on {{branch}}
commits: "{{count}} since the last chat: {{commits}}"
many: Many new commits
moved: The head has moved since the last chat, which was at {{commit}}
uncommitted: "{{count}} uncommitted: {{paths}}"
clean: Nothing uncommitted
recalled_lesson: lesson [{{id}}], to cite if you apply it
recalled_own_lesson: your own unconfirmed lesson [{{id}}], to cite if you apply it
recalled_handoff: handoff {{id}}
foreign_lesson: lesson of project {{project}}
handled: "Memory has already dealt with this, so do not save it again: {{text}}"
refused: "Memory refused a line, and the user was told: {{text}}"
ask_lesson: Handoff {{id}} is complete. If it taught something worth keeping, save that now with honcho_remember, type lesson.
reminder: "Reminder: apply your lessons and cite their [id]; when corrected, save a lesson with honcho_remember."
learned: Saved as your own lesson [{{id}}]; the user can review it with /lessons.
merged: Already known, as lesson [{{id}}]; merged with it.
edited: Lesson [{{id}}] now has these words.
begun: Began handoff {{id}}.
continued: Handoff {{id}} already has this title; continuing it.
updated: Updated handoff {{id}} ({{status}}, {{phase}}).
listed: The open handoffs here.
none_open: No handoff is open here.
shown: A handoff.
no_change: Give at least one of tried, checkpoint, next, files, note, phase, status or title.
no_outcome: "`tried` needs `outcome`: fail, partial or success."
not_saved: "Nothing was saved: this chat holds private or isolated content, which stays out of every memory."
taken_over: "Nothing was saved: Honcho Memory has taken over from this memory. Save it with honcho_remember."
