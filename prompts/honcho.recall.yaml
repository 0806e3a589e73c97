day: "[{{day}}]"
undated: "[undated]"
user: user
agent: you
said: "{{name}}"
kind: "{{kind}} by {{name}}"
rule: their rule
earlier: user, before a change
played: user, quoting or in a role
chat: chat
conclusion: Honcho concluded
page: from their page {{title}}
