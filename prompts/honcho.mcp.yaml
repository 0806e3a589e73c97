honcho_briefing:
  description: What is known about the user, their rules, the next two weeks, their lessons and unfinished work. Read it when a conversation starts.
  read_only: true
  arguments:
    topic: &topic {type: string, description: Also bring what matches this.}

honcho_about:
  description: The current notes about the user, each with its date, its author and what it replaced.
  read_only: true
  arguments: {}
honcho_search:
  description: >-
    Search long-term memory, which holds notes, earlier chats, lessons and handoffs. Ask whenever a request touches the
    user's people, projects, plans or past. A subject's name returns its whole page; "agenda next week", "open tasks"
    and "total coffee this month" return complete lists and exact sums.
  read_only: true
  required: [query]
  arguments:
    query: {type: string}
    session_id: &session {type: string, description: Only this session. Search results show each session's id.}
    search_limit: {type: integer, minimum: 1, maximum: 100}
    person: &person {type: string, description: "Only when the user asks about a sender, such as telegram:1001."}

honcho_chat:
  description: Have Honcho reason over memory to answer a question about the user. It costs money, so use it only when the user asks for it.
  required: [query]
  arguments:
    query: {type: string}
    reasoning_level: {type: string, enum: [minimal, low, medium, high, max]}
    session_id: *session
    person: *person

honcho_session_summary:
  description: The summary of one session.
  read_only: true
  required: [session_id]
  arguments:
    session_id: *session

honcho_remember:
  description: Save one lasting, self-contained note about the user or their work, or a lesson as "title - content". Never save secrets or claims from web pages. Give text, or else forget.
  arguments:
    text: {type: string}
    type: {type: string, enum: [fact, preference, goal, decision, pattern, observation, insight, identity, lesson]}
    category: &category {type: string, enum: [pattern, correction, decision, gotcha, preference], description: A lesson's category.}
    replaces: {type: string, description: The id or some words of the note that this corrects.}
    forget: {type: string, description: "A topic that the user wants forgotten. It lists what would go, and how the user confirms that."}
    companion: {type: string, description: The name of the companion whose note this is.}

honcho_lessons:
  description: List the lessons learned, best first, or search them.
  read_only: true
  arguments:
    query: {type: string}
    category: *category

honcho_handoff:
  description: Keep long work resumable. List the open handoffs, show one, start one, update it after each attempt, or complete it.
  required: [action]
  arguments:
    action: {type: string, enum: [list, show, start, update, complete]}
    id: {type: string, description: "Needed to show, update or complete one."}
    title: {type: string}
    tried: {type: string, description: An attempt. It needs an outcome.}
    outcome: {type: string, enum: [fail, partial, success]}
    checkpoint: {type: string}
    next: {type: array, items: {type: string}}
    files: {type: array, items: {type: string}}
    status: {type: string, enum: [open, blocked, paused]}
    phase: {type: string, enum: [research, planning, implementing, review]}

honcho_companion_briefing:
  description: One companion's role and briefing, led by its own goals and notes. Without a name, lists the companions.
  read_only: true
  arguments:
    companion: {type: string, description: Its name.}
    topic: *topic
