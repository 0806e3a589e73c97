day: "[{{day}}]"
undated: "[undated]"
user: user
agent: you
kind: "{{kind}} by {{name}}"
conclusion: Honcho concluded
