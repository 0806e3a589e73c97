day: "[{{day}}]"
undated: "[undated]"
user: user
agent: you
said: "{{name}}"
kind: "{{kind}} by {{name}}"
conclusion: Honcho concluded
