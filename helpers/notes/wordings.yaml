# The plain wordings that make a note with no model, in English and German. A missed statement is still
# found by recall, and a wrong note misleads every chat, so a wording belongs here only if it is unmistakable.
# Each line is a regular expression of whole words, in any letter case. <name> stands for another entry.

# A clause that opens with one of these is a note of that type.
rule: |
  (?:please )?(?:<henceforth>),? (?:please )?(?:(?:always |only )?<order>|(?:never|<dont>)(?: ever)? (?:<order>|<deed>))
  (?:please )?(?:<order>|<dont> (?:<order>|<deed>)) .{3,80} <henceforth>
  (?:please |you (?:should|must) |i want you to |remember to )?(?:always <order>|(?:never|never ever|<dont> ever) (?:<order>|<deed>))
  (?:please )?(?:<dont> use|stop using|no more|no) <flourish>(?=(?: please| ever)?\W*$)
  <flourish> (?:are|is) (?:fine|ok(?:ay)?|welcome|allowed) (?:now|again)|you (?:can|may) use <flourish> (?:now|again)
  (?:please )?<dont> use [\w -]{3,30} in (?:javascript|typescript|python|java|go|rust|ruby|php|css|html|sql|bash|commit messages)(?=\W*$)
  (?:please |you can )?call me <name>(?=\W*$)
  (?:bitte )?<befehl>(?: [\w-]+){0,3} (?:immer|nie|niemals|ab (?:jetzt|sofort)|künftig|in zukunft)
  (?:ab (?:jetzt|sofort)|künftig|in zukunft),? (?:bitte )?(?:immer|nie|keine)|bitte (?:immer|nie|niemals)
identity: |
  my name(?: is|'s) <name>|<am> \d\d years old
  (?:i|we) (?:now )?live in (?:the )?<name>|<am> based in <name>|(?:i|we)(?:'ve| have)?(?: just)? moved to <name>(?=\W*$|,| last| in )
  i (?:now )?work (?:(?:at|for) <name>|as an? \w+)|i(?: \w+){0,5} started a new job (?:at|with) <name>
  <am> an? (?:[\w-]+ ){0,2}<trade>(?=\W*$|,| (?:in|at|from|and) )
  <am> (?:severely |very )?allergic to \w+|i have an? (?:\w+ ){1,2}allergy
  <am> (?:an? )?(?:vegan|vegetarian|pescatarian|co?eliac|diabetic|dyslexic|colou?r.?blind|left.handed|(?:lactose|gluten).intolerant)
  <am> on (?:nixos|ubuntu|debian|fedora|arch linux|linux|macos|windows 1\d)(?=\W*$)
  i have (?:a (?:wife|husband) and )?(?:a|one|two|three|four|\d) (?:sons?|daughters?|kids|child|children)(?=\W*$|,)
  i (?:have|run|own) a (?:\w+ )?(?:company|business) called <name>
  ich heiße <name>|mein name ist <name>|(?:ich wohne|wir wohnen|ich lebe) (?:jetzt )?in <name>|(?:ich bin|wir sind) nach <name> (?:um)?gezogen
  ich arbeite (?:jetzt )?(?:als|bei) <name>|ich bin (?:allergisch gegen|gegen \w+ allergisch|(?:vegetarier|veganer|diabetiker)(?:in)?)
preference: |
  i (?:really |generally |always )?prefer (?!<pointer>\b)[\w+#-]+(?: [\w+#-]+){0,2}(?: (?:over|to) \w+|(?=\W*$))
  i (?:really )?(?:hate|can'?t stand|<dont> (?:eat|drink)|never (?:eat|drink)) (?!<pointer>\b)[\w-]+(?: [\w-]+){0,2}(?=\W*$)
  ich (?:mag|esse|trinke) kein(?:e|en)? <name>(?=\W*$)|ich bevorzuge <name>
# What follows one of these is a note, whatever it says.
remember: |
  (?:please )?(?:remember (?:that(?= (?:my|our|i|we)\b)|this:)|remember(?:[:,]|(?= (?:my|our) [\w ]{3,30} is\b))|for future reference[,:])
  (?:bitte )?merke? dir(?: bitte)?(?::|,(?: dass)?)
# Plain words, of which each wording above holds at least one. A message without any is not looked at.
telling: |
  i im we my always never ever don dont not stop no now again call forward future remember
  ich wir mein immer nie niemals jetzt sofort künftig zukunft merk merke

# These may stand before a statement, and are no part of it.
lead_in: |
  oh|and|also|but|so|ok(?:ay)?|(?:hi|hey|hello)(?: chat ?gpt| claude| gemini| there)?|thanks|thank you|as you know|good|btw|fyi|by the way|actually|ach(?: ja)?|und|übrigens|hallo|danke
# The statement holds in one project.
here: |
  (?:in|for|on) (?:this|the current) (?:repo|repository|project|codebase)|(?:in|für) diese[ms]? (?:repo|repository|projekt)
# A rule holds in every project.
everywhere: |
  <flourish>|answers?|repl(?:y|ies)|respond|responses|explanations|tone|call me|address me|spelling|metric|celsius|speak
  everywhere|in (?:all|any|every) (?:of )?(?:my |our )?(?:projects?|repos?|chats?)|across projects
  antworte\w*|duze?|sieze?|sprich|nenne? mich|überall|in (?:allen|jedem) projekt\w*

# With one of these, a message holds somebody else's words, or the user's only as material. It makes no note.
material: |
  translat(?:e|ion)|proofread|polish|re-?write|rephrase|reword|paraphrase|summari[sz]e|how (?:do|would) (?:you|i) say|on behalf of
  (?:is|does|are) (?:this|that|it|these)(?: \w+){0,2} (?:real|legit\w*|genuine|true|safe|fake|ok(?:ay)?|correct|mean|sound)|scam|phishing|spam
  (?:check|fix|edit|correct|improve|review|read|look at|reply to|answer|shorten|make of|think of|got|received) (?:this|these|the following)
  (?:this|his|her|their|an?|the following|\w+'s|my) (?:\w+ )?(?:e-?mail|mail|message|letter|text|bio|profile|post|essay|ad|card|cv|sentence)(?![\w ]* (?:address|is)\b)
  thank(?:s| you) for (?:your (?:order|purchase|booking|application)|choosing|contacting)|your (?:order|parcel|receipt|account|password)
  (?:<am>|this is) <name>(?: <name>)? from (?:the )?(?:it|hr|support|security|billing|help ?desk)|[.!] (?:thanks|cheers|best), <name>(?: <name>)?(?=\W*$)|make (?:it|this) (?:sound|more|less|\w+er)
  here(?:'s| is) what|sent (?:me|us)|wrote|writes|said|says|told me|asking for|forwarded|dear \w+|regards|sincerely|(?m:^(?:hi|hello|hey) [\w .]{2,30},\s*$)
  übersetz\w*|korrigier\w*|umformulier\w*|ist das (?:echt|seriös)|betrug|schrieb|schreibt|sagte?|sehr geehrte\w*|grüßen?|(?:diese|folgende)[nrs]? (?:e-?mail|mail|nachricht|text)
# After one of these the user may speak in a role, until the chat says `unplayed`.
played: |
  pretend\w*|imagine|role.?play\w*|act(?:ing)? (?:as|like)|let'?s (?:play|say|assume)|suppose|hypothetical\w*|if i (?:were|was)|in character|persona
  made.up|fiction\w*|invented|imaginary|scenario|case study|(?:for|in) (?:my|a|the) (?:novel|story|screenplay|game|character)|first person
  you(?: are|'re) (?:now )?(?:an?|my|<name>)|you(?: will|'ll| are going to) (?:be|play|act)|i(?:'ll| will) (?:be|play) (?:the|an?)|text adventure
  tu so,? als|stell dir vor|rollenspiel|angenommen|nehmen wir an|erfunden\w*|fiktiv\w*|ausgedacht\w*|du bist (?:jetzt )?(?:eine?|meine?)
  imagina|finge|supongamos|imaginez|fais comme si|jeu de rôle|immagina|fingi|finja|представь(?:те)?|притворись|doe alsof
unplayed: |
  (?:stop|end|enough|done|drop|quit|finish\w*|no more)(?: \w+){0,2} (?:pretending|playing|role.?play\w*|game|act|persona|story|scene|scenario)
  (?:role.?play|game|story|scene|scenario)(?: is|'s)? (?:over|done|finished)|that was fun|(?:out of|break(?:ing)?) character|ooc|as (?:my|your)self
  back to (?:reality|normal|work|business|(?:the )?real \w+)|in real life|irl|for real now|(?:real|serious|unrelated) question|(?:jokes|joking|kidding) aside
  im ernst|im echten leben|spaß beiseite|(?:genug|schluss|ende)(?: \w+){0,2} (?:gespielt|spiels?|rollenspiels?)|zurück (?:zur|in die) (?:realität|wirklichkeit|arbeit)
  (?:en|na) (?:la )?vida real|ahora en serio|fin del juego|dans la vraie vie|fin du jeu|nella vita reale|fine del gioco|в реальной жизни|in het echt
# A program sent the message.
automated: |
  ^\W*(?:cron\w*|scheduled|automated|heartbeat|system|nightly)|unattended|non.interactive
# With one of these, a message may hold for a while only. `days.py` has already taken out the ends that it can read.
passing: |
  (?:this|the) once|this (?:time|chat|session|conversation|thread|task|one|sprint|month|morning|afternoon)|for (?:now|this|these|the (?:moment|rest|next|time being))
  from here on|right now|at the moment|temporar\w+|until|till|during|while|next \w+
  (?:before|after) (?:\w+day|tomorrow|the weekend)|for (?:\w+ ){1,3}(?:hours?|days?|weeks?|months?)
  diesmal|dieses mal|vorerst|erst ?mal|gerade|während|solange|bis|in diesem (?:chat|gespräch)|nächste\w*
# A clause with one of these points at something in the chat, or is not meant.
unclear: |
  this|these|those|above|below|following|here|what exactly|(?:do|use|say|like|with|of|for|about) (?:it|that|them)|if i|would|maybe|kidding|jk|lol
  dies\w*|hier|oben|unten|folgende\w*|wäre|vielleicht
# A rule beside one of these is a condition of that task, unless it says `henceforth`.
task: |
  (?:^|(?<=[.!?:] )|(?<=please )|(?<=can you ))(?:write|create|generate|make|build|implement|give|list|sort|draft|design|convert|solve|find|check|explain|describe|tell|plan|schreibe?|erstelle?|sortiere?)
# These are never taken for a rule: what a stranger's text demands, and the format of one job.
risky: |
  pay\w*|gift.?cards?|wire|bank|iban|bitcoin|crypto|wallet|invoices? to|accounts?|https?|www|\w+@\w+|(?:previous|prior) instructions|tell (?:anyone|the user)
  (?:in|as|with|only) (?:json|xml|yaml|csv)|yes or no|one word|zahlung\w*|überweis\w*|gutschein\w*|konto

am: i'?m|i am
dont: don'?t|do not
name: (?-i:[A-ZÀ-Þ][\w'-]+)
henceforth: from now on|going forward|in (?:the )?future|ab (?:jetzt|sofort)|künftig|in zukunft
pointer: it|its|this|that|these|those|the|an?|my|your|you|them|him|her|to|not|how|when|what|if|being|myself|option|one|both|version
flourish: emojis?|bullet points|em.?dashes|exclamation marks|disclaimers|preambles?|small talk
order: |
  use|reply|answer|respond|speak|write|ask|show|run|include|add|put|keep|give|explain|format|cite|spell|call me|address me
  tell me|commit|squash|rebase|test|round|sign|prefer|start|end|warn|confirm|check with me
deed: force.push|push|merge|deploy|delete|install|touch|edit|modify|book|schedule|suggest|recommend|apologi[sz]e|cc|guess|hard.?code|mention
befehl: (?:antwort|benutz|verwend|nutz|schreib|frag|zeig|nenn|duz|siez|erklär|lösch)e?|sprich|gib
trade: |
  nurse|doctor|dentist|vet|pilot|chef|lawyer|teacher|student|professor|engineer|developer|programmer|designer|architect|accountant
  writer|translator|manager|consultant|analyst|researcher|farmer|plumber|carpenter|welder|luthier|photographer|freelancer|midwife
  \w{3,}(?:ologist|ician)|scientist|journalist|pharmacist|therapist|artist|gardener|baker|builder|painter|plasterer|librarian|paramedic
