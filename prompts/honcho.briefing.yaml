card: Who they are
topic: On the topic they asked about
notes: Their notes
summary: This session so far
chats: Their latest chats, by note or opening request
conclusions: What Honcho concluded
agent_said: "you said: "
left_out: "({{count}} more left out for space; honcho_search finds them.)"
