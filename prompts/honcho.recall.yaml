day: "[{{day}}]"
undated: "[undated]"
user: user
agent: you
said: "{{name}}"
kind: "{{kind}} by {{name}}"
rule: their rule
proposed: your correction, which they have not accepted
guess: user, perhaps quoting or only for that chat
played: user, quoting or in a role
chat: chat
conclusion: Honcho concluded
page: from their page {{title}}
