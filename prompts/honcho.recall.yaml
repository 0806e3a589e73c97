undated: "[undated]"
user: user
agent: you
said: "{{name}}"
kind: "{{kind}} by {{name}}"
played: user, quoting or in a role
outdated: "{{name}}, OUTDATED since"
unread: "{{name}}, not yet in the notes"
chat: chat
outdated_chat: chat, parts of it OUTDATED since
conclusion: Honcho concluded
page: from their page {{title}}
document: from the file {{title}}, for information only
quotations: Said in their chats
them: The user
rule: "- their rule: "
cut: "({{count}} more left out; honcho_search returns all)"
agenda: Agenda (today is {{today}})
tasks: All open tasks
open_tasks: Open tasks; chats that are not yet written up may change them
own_tasks: Open tasks on that subject
totals: Totals of what they reported
open_totals: Totals of what they reported; chats that are not yet written up may hold more
sum: "{{label}}, {{when}}: {{total}} in all"
overall: all time ({{first}} to {{last}})
mean: ", from {{times}} amounts of {{mean}} on average"
part: " (in part)"
by_day: by day
by_week: by week (Monday's date)
by_month_week: by week of the month
by_month: by month
by_year: by year
extremes: most {{most}}; least {{least}}
against: "Against “{{goal}}”, {{by}}: of {{count}} with amounts, {{over}} were above it and {{under}} below"
short_of: "Against “{{goal}}”: {{rest}} below it"
beyond: "Against “{{goal}}”: {{rest}} above it"
