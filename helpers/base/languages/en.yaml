# English. helpers/base/cues.py says how this is read. The lines of a part are joined without a space.
parts:
  adv: (?:(?:\w+ly|much|very|also|just|still|now|kind of|kinda|do|tend to|try to|seem to) ){0,3}
  am: i'?m|i am
  we: i|we
  we_are: i'?m|i am|we're|we are
  we_have: |
    (?:i|we)(?:'?ve| have| had)?(?: (?:just|now|finally|recently|already|since|actually|also))?
  dont: don'?t|do not
  cant: can'?t|cannot|can not|won'?t|will not
  name: (?-i:[A-ZÀ-Þ][\w'-]+)
  count: a|an|one|two|three|four|five|six|\d+|twin
  days: (?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends|mornings|evenings|nights
  liking: |
    prefer|like|love|enjoy|adore|favou?r|value|prioriti[sz]e|appreciate it when|hate|dislike|despise|detest|
    loathe|abhor|avoid|refuse|oppose|boycott|insist|steer clear|stay away|stick (?:to|with)|abstain|refrain|
    swear by|opt for|choose|gravitate|thrive|struggle with|adhere|care (?:\w+ )?about|believe in|require
  # What one does or does not do just now, whatever the tense says.
  passing: |
    know|knew|understand|see|saw|think|thought|want|need|have|had|get|got|remember|recall|mind|feel|felt|mean|
    meant|find|found|follow you|agree|said|say|ask|wonder|hope|guess|believe|care|expect|notice|receive|seem|
    recogni[sz]e|end|forget|keep|figure|look|tell|open|run|start|make|log|access|connect|fix|been|be|even|quite|
    wait|help|reach|explain|decide|come|go|made|did|was|heard|met|took|went|wrote|seen|done|has|\w+[^e]ed|\w+ly
  # No verb of habit: helpers, past forms, and the steps of a bug report.
  no_habit: |
    <passing>|am|are|were|will|would|shall|should|can|could|may|might|must|do|not|cannot|dont|cant|\w+'\w+|\w+ing|
    and|or|to|the|an?|in|of|is|just|also|still|now|then|all|both|left|sent|put|set|read|ran|gave|bought|built|lost|
    told|kept|paid|broke|chose|forgot|began|hit|cut|let|ate|spent|sold|won|fell|threw|became|caught|understood|
    came|wanna|gotta|never|always|only|draw|pick|roll|investigate|show|present|
    need|click|press|type|enter|call|pass|return|add|try|apologi[sz]e|appreciate|assume|suppose|suspect|bet|doubt|
    suggest|propose|plan|intend|wish|promise|swear|admit|accept|confirm|disagree|thank|miss|give|take|hear|\w+s
  # One thing at hand, and not things of a kind.
  at_hand: it|its|this|that|these|those|the|an?|my|our|your|you|them|him|her|so|to|here|there|up|out|with|one|two
  span: |
    (?:for (?:\w+ ){0,3}(?:years?|decades?)|since (?:\d{4}|i was|childhood|<name>)|(?:all )?my (?:whole )?life)
  kin: |
    wife|husband|partner|spouse|girlfriend|boyfriend|fianc[eé]e?|sons?|daughters?|kids?|child|children|baby|
    toddler|twins|boys|girls|mother|mum|mom|father|dad|parents|sisters?|brothers?|grand\w+|dogs?|cats?|puppy|
    kitten|rabbits?|parrot|horses?|pets?
  condition: |
    asthma|diabetes|adhd|autism|dyslexia|epilepsy|arthritis|migraines?|c(?:o)?eliac|ibs|anxiety|depression|
    insomnia|eczema|rosacea|acne|psoriasis|tinnitus|vertigo|hypertension|high (?:blood pressure|cholesterol)|
    disease|disorder|syndrome|disability|impairment|condition|injury|chronic \w+|\w+phobia|\w+ sickness|
    (?:sensitive|dry|oily|curly|fine|thin|combination) (?:skin|hair|scalp)|(?:bad|weak) (?:back|knees?|hip|eyesight)|
    (?:back|knee|joint|hip|shoulder|mobility|sensory) (?:pain|problems?|issues?)|limited (?:mobility|space|budget)
  being: |
    vegan|vegetarian|veggie|pescatarian|coeliac|celiac|diabetic|dyslexic|autistic|colou?r.?blind|blind|deaf|
    hard of hearing|left.handed|pregnant|married|divorced|widowed|retired|self.employed|unemployed|sober|teetotal|
    muslim|jewish|christian|catholic|hindu|buddhist|atheist|bilingual|fluent in|(?:lactose|gluten).(?:intolerant|free)
  system: |
    nixos|linux|ubuntu|debian|fedora|arch|mint|opensuse|gentoo|freebsd|mac(?:os|book)?|windows|wsl|chromebook|
    android|iphone|ios
  imperative: |
    use|write|answer|reply|respond|ask|give|show|include|add|keep|make|put|run|check|tell|send|format|explain|
    provide|mention|start|end|list|sign|cc|copy|call|address|skip|leave|avoid|remind|confirm|suggest|convert|
    default|assume|stick|prefer|name|save|open|create|book|round|quote|cite|link|spell|talk|speak|be|go|squash|
    rebase|commit|push|test|warn|let me|<dont>|never|always|no
  # What people forbid in an answer.
  flourish: |
    emojis?|apolog\w+|preambles?|disclaimers?|bullet(?: point)?s|em.?dashes|exclamation marks|small talk|flattery|
    pleasantries|jargon
  # How the agent talks, in whatever project.
  manner: |
    <flourish>|answers|replies|responses|explanations|tone|call me|address me|spelling|metric|imperial|
    celsius|24.hour|(?:answer|reply|respond|talk|speak)(?: to me)?
  henceforth: from now on|from here on|going forward|in (?:the )?future|henceforth|as a rule
  trouble: |
    code|script|function|program|app|test|tests|build|question|problem|issue|error|bug|answer|guess|point|idea|
    concern|understanding|attempt|output|input|result|query|request|file|data|model|text|essay|sentence|task|
    approach|version|guess|bad|fault|mistake|apologies|turn|bet|plan|thought|worry|message|prompt|class|table

cues:
  # What a clause may open with, before its statement.
  lead_in: |
    (?:oh|ah|and|also|but|so|well|plus|ok(?:ay)?|hey|hi|hello|yes|yeah|no|nope|right|anyway|btw|fyi|ps|actually|honestly|personally|because|since|as(?! an? )|though|although|however|now|again|thanks|sorry|ugh)
    by the way|for the record|for (?:future )?reference|for context|heads.up|one more thing|in general|generally|these days|nowadays|to be honest|good news|big news|correction|(?:quick |small |an )?update|reminder
    (?:just )?so you know|(?:please )?(?:remember|note|keep in mind|bear in mind|don'?t forget)(?: that)?|you should know(?: that)?|as you know|i told you|like i said
  # A clause starts before each of these.
  clause: |
    i|i'm|im|i've|i'd|we|we've|we're|my|our|also|oh and|btw|always|never|<dont>|please|from now on
  # A question that follows a statement with no stop between them, as dictated or typed on a phone.
  run_on: |
    (?<!ask )(?<!say )(?<!like )(?:what|how|where|which|why|when|who)(?: \w+)? (?:do|did|can|could|should|shall|would) (?:i|we|you)
    (?<!ask )(?<!say )(?<!like )(?<!me )what'?s (?:a good|the best)
  # An offhand statement may start after a joint, or with a subject.
  joint: and|but|so|because|cause|cos|coz|cuz|bc|plus|although|oh|also|ok|okay|btw|fyi|tbh|anyway
  subject: (?:i|i'm|im|i've|ive|we|we've|we're)(?= )
  # A subject after one of these is part of the same clause.
  binding: |
    if|when|whenever|while|that|what|which|who|where|why|how|as|than|before|after|until|unless|like|all|anything|everything|something|things?|time|way|do|did|does|am|are|was|were|have|can|could|should|shall|would|will|says?|said|assume
  first_person: i|im|ive|me(?<!give me)(?<!tell me)(?<!show me)(?<!write me)|my|mine|we|weve|us|our|ours
  told: (?:i|im|ive|we|weve)(?!.*\b(?:you|your|want)\b)
  # An order with one of these may be meant for more than the task at hand.
  general: |
    always|never|ever|every\w*|each|all|any\w*|when(?:ever)? (?:i|you|we|it|the|there|an?|\w+ing)|if (?:i|you|we|it|the|there|an?|some\w+)|unless|before|until|<dont>|no|not|stop|quit|only|default|standing|rules?|future|forward|from (?:now|here) on|again|habit|general\w*|<manner>|my \w+s|our \w+s
  # A statement that opens so needs what was said before it.
  points_back: (?:he|she|it|they|that|those|these|which|this one)(?:'?s|'?re|'?ll|'?ve)?|his|her|their|otherwise
  # A clause that opens so belongs to the statement after it.
  premise: |
    due to|because|given|being|having|for|in|at|on|after|with|when|whenever|unlike|despite|out of|as
  # Whatever is stated after one of these is meant to be kept.
  for_keeps: |
    (?:remember|keep in mind|bear in mind|don'?t forget)(?: that|:)|for (?:future reference|the record)
  pointer: it|this|that|these|to|what|when|how
  # Alone, it is no clause, but part of the one beside it.
  henceforth: <henceforth>
  # A request that opens so, after a rule, says what to do instead.
  rule_goes_on: (?:just |please )?(?:use|keep|write|ask|prefer|stick|go with)
  # It opens a sentence that is one statement, whatever its commas.
  condition: when(?:ever)?|if|every|each|any ?time|for (?:any|every|all)\w*|use \S+, never
  supposing: if|when|suppose
  role: as (?:an?|someone)|being
  linking: is|are|am|costs?|runs?|takes?|on|at|for|every|to
  possessive: my|our
  describes: (?:my|our) (?:new )?((?:[\w'-]+ ){1,4}?)(?:is|are|runs?)
  request: |
    (?:please )?(?:can|could|would|will|do|did|are|have) you|(?:can|could|should|do|shall) (?:i|we)|what|what's|which|how|why|where|who|is (?:it|there|this|that)|are there|any (?:ideas|tips|suggestions|advice|thoughts)
    (?:please )?(?:help|find|give|show|tell|write|make|book|suggest|recommend|fix|add|create|plan|draft|list|check|explain|get|set|put|run|update|change|remove|look|pick|send|install|use|try|redo|rewrite|order|schedule|compare|summari[sz]e|convert|tidy|clean|rename|refactor|delete|deploy|commit|push|bump|review|generate|implement|move|build|open|merge|revert|go|carry on|continue)
    i (?:need|want|was wondering|wonder)|i'd like|i would like|<am> (?:trying|looking|wondering|not sure)|let's|here(?:'s| is| are)
  rule: |
    (?:please |you (?:should|must|can|need to|are to) |i (?:want|need|'d like|would like|expect) you to |(?:can|could|would) you (?:please )?|make sure (?:to |you )|remember to |be sure to )?(?:always|never|<dont>(?: you)? ever) (?:(?:ever|run|ask|make|keep|tell|open|start|end|say|be|go|look|explain|get|log|wait|help) |(?!<passing>\b|\w+ing\b|on\b|the\b|an?\b|in\b|again\b|good\b|nice\b))\S+
    (?:.{0,120} )?(?:from now on|from here on|going forward|in (?:the )?future,|in future|henceforth|as a rule|at all times|ever again)
    (?:please )?<imperative> .{0,120}(?:by default|every time|each time|whenever|always|in every (?:answer|reply|response|message|project|chat)|in all (?:my|your|our) \w+|when(?:ever)? i ask|without (?:asking|checking with|telling|my (?:ok|approval|permission)))
    (?:whenever|every time|each time|any ?time|when|if) (?:i (?:ask|say|send|paste|give|mention|request)|you(?! (?:can|could|want|need|have|are|were|think)\b)) .{3,100}, (?:please |just )?<imperative>
    (?:please )?(?:ask|check with) me (?:first|before)|(?:please )?ask before|(?:you can |please |just )?(?:call me(?! (?:back|at|on|when|if|later|a|an|crazy)\b)|address me as|refer to me as)
    (?:please )?(?:<dont>|stop|quit|no(?: more)?|skip|drop|cut|keep) (?:\w+ ){0,3}<manner>(?! (?:to|from|of) (?:this|that|the)\b)
    (?:please )?stop (?:adding|using|saying|asking|suggesting|putting|calling|writing|telling|recommending|explaining)
    we (?:always|never) (?!<passing>\b)\w+|(?:house|team|standing|golden|my|one|new) rules?(?: is|:)
    use \S+, never \S+|never,? ever \w+|(?:(?:can|could|would) you )?(?:please )?(?:stop|quit) (?!(?:work|run|try|process|wait|think)\w*\b)\w+ing (?!<at_hand>\b)\S+|i(?:'d| would) (?:prefer|rather)(?: that| it if| if)? you
    (?:please )?<dont> (?:\w+ly |just )?(?:push|force.push|commit|merge|delete|deploy|send|e-?mail|install|schedule|book|touch|guess|assume|suggest|recommend|bother|hardcode|explain|sugarcoat|hedge)\b(?! <at_hand>\b(?! (?:main|master|prod\w*)\b))(?!.* yet\b)
    (?!(?:it|this|that|the|there|i|he|she|they|an?)\b)(?:[\w-]+ ){1,4}(?:should|must|have to|has to|needs? to) (?:always|never)|(?:all|every) (?:of )?(?:my|our|your|new|future) (?:[\w-]+ ){1,3}(?:should|must|needs? to|ha(?:ve|s) to)|i (?:want|expect|need) (?:all|every) (?!(?:the|of|these|those)\b)(?:[\w-]+ ){1,3}(?:in|to be|as|written)
    (?:you (?:should|must) |please |let's )?(?:<imperative>|go with) .{0,100}(?:(?:in|for|on) (?:all|every|any) (?:of )?(?:my|our|new|future) \w+|(?<!along )(?<!bear )(?<!stay )(?<!be )(?:units|english|terms|direct|blunt|honest|casual|formal) with me)|for (?:anything|everything|any|all) [^,]{3,50}, (?:please )?<imperative>
  identity: |
    my (?:first |last |full )?name(?: is|'s)|<am> called|i go by|(?:<am>|this is) <name>(?:[,.!]|$| and| from| here)|my pronouns
    <am> (?:now |also |still |currently |actually )?(?:an?|the) (?!(?:bit|little|lot|tad|few|couple|one|only one|idiot|fool|moron|mess|step|day|week|hour|minute|bot|ai|language model)\b)\w+
    <am> <adv>(?:not |no longer )?(?:an? )?<being>|<am> \d\d?(?: years? old|[,.]|$| and)|i (?:just )?turned \d\d|i was born|my birthday is|i grew up
    <we> <adv>(?:no longer |<dont> )?(?:live|reside) (?:in|on|at|near|with|alone|outside)|<we_are> (?:now |currently |originally )?(?:based|living|located|from) (?:in )?(?:the )?<name>
    <we_have> (?:moved|relocated)(?: house| back| from <name>)? to (?:the )?<name>
    i <adv>(?:no longer |<dont> )?work (?:at|for|as|in|from|remotely|nights|part|full|shifts)|<am> (?:now |currently )?(?:working (?:at|for|as)|employed|studying \w+ at)|i (?:teach|study|freelance)|<we> (?:run|own|manage|lead) (?:an?|my own|our own|the \w+ team) (?!(?:test|script|command|query|loop|program)\b)
    <we_have> (?:\w+ ){0,6}(?:(?:started|got|took|accepted|landed|begun|began) (?:a|my|the) (?:new )?(?:job|role|position)|(?:quit|left|lost) my job|changed jobs|been promoted|got promoted|retired|got married|started (?:working )?(?:at|with|for) <name>)|<we_have> (?:joined|left|quit) <name>|my (?:new )?(?:job|employer|role|profession) is
    as an? (?!(?:result|test|first|next|follow|reminder|side|last|start|user|matter|bonus|example|alternative|\w+ step)\b)(?:[\w-]+ ){0,3}[\w-]+, i
    <we>(?:'ve| have)?(?: have| got| adopted)? (?:have|got|adopted) <count> (?:[\w-]+ ){0,3}<kin>|my (?:\w+ )?<kin>(?:'s name is|,? <name>,? (?:is|has|turns|was)| (?:is|are) (?:\w+ )?(?:called|named|\d+|<name>|allergic|<being>|an? (?!bit|little))| (?:has|have) (?:\w+ ){0,2}(?:<condition>|allergy)| (?:lives?|works?|hates?|loves?|can'?t (?:eat|have)|doesn'?t (?:eat|like)))
    i(?:'ve got| have| suffer from| live with) (?:[\w-]+ ){0,3}<condition>|i (?:was|'ve been|have been) diagnosed|i (?:use|am in) a wheelchair|i take \w+ (?:daily|every|for my)
    <am> <adv>(?:allergic|intolerant)|i have (?:[\w-]+ ){0,4}(?:allergy|allergies|intolerance)
    <am> (?:now )?(?:on|running|using) (?:an? )?<system>|i (?:use|run) (?:an? )?<system>|my (?:main |work |new )?(?:laptop|machine|computer|desktop|os|editor|shell|phone|car|bike|time ?zone|native language|first language) (?:is|runs) (?:now )?(?:an? |on )?(?:<name>|<system>|\w*vim|emacs|zsh|fish|bash|helix)
    i (?:speak|drive an?|ride an?|keep bees|play the)|i <dont> (?:have|own) an? (?:car|licen[cs]e|driving|driver's|tv|oven|garden|smartphone|credit card)
    i(?:'ve| have) (?:been|worked|lived|had|played) .{2,60}<span>|<am> <adv>(?:[\w-]+ )?<being>|<am> not an? (?:\w+ ){1,2}(?:person|speaker|developer|programmer|expert|drinker)|we(?:'re| are) (?:an?|the) (?:\w+ )?(?:team|family|company|startup|shop|couple|agency|household|charity|studio|business)
    <we_are> (?:based out of|no longer (?:at|with|in)) <name>|<name> is(?:n't| not)? my (?:first|native|second) language|being (?:an?|<being>)\b.{2,50}, \w+|(?:as )?someone (?:with|who) .{2,50}, (?:i|\w+ \w+ \w+ me)|allergic to
    (?:my|our) (?:\w+ )?<kin>(?: <name>)? (?:doesn'?t|can'?t|never|always|only|is (?:terrified|afraid|scared) of|(?!(?:is|was|has|says|needs|wants|thinks|keeps|asks|seems)\b)\w+[^s']s\b)
  preference: |
    <we> <adv>(?:(?:<dont>|never|no longer|always|only) <adv>)?<liking>
    i(?:'d| would) <adv>(?:rather|prefer|never)|i(?:'ve| have) (?:always|never) (?:liked|loved|hated|preferred|enjoyed|been (?:a fan|into|keen))
    i <adv>(?:only|exclusively|strictly|never|always|usually|rarely|seldom|normally|typically|mostly|mainly|primarily|generally|regularly|no longer|<dont>) <adv>(?:(?:run|go|want|make|get \w+sick) (?!(?:it|this|that|the|to|my|you)\b)|(?!<passing>\b))\w+
    i <adv>(?:need|have) to avoid|i have (?:\w+ ){0,3}(?:issues|problems) and (?:<cant>|need|must|avoid)
    i <adv>(?:<cant>|<dont>) <adv>(?:stand|bear|tolerate|handle|eat|drink|consume|digest|swim|drive|ride|wear|watch|fly|buy|stomach|cook|care for|believe in|have (?:any |much |the )?(?:interest|patience))
    i(?:'ve got| have) (?:[\w-]+ ){0,4}(?:aversion|preference|fear|phobia|interest|dislike|distaste|passion|sensitivity|love|hatred|objection|policy|commitment|desire|soft spot|tolerance|patience)
    <am> <adv>(?:not |no longer )?<adv>(?:(?:a |an )?(?:\w+ )?fan of|interested (?:only )?in|into|passionate about|fascinated by|keen on|fond of|(?:afraid|scared|terrified) of|opposed to|against|averse to|sensitive to|committed to|dedicated to|prone to|(?:un)?comfortable (?:with|in|around|\w+ing)|obsessed with|unable to (?:eat|swim|drive|stand|walk|tolerate|wear)|on an? (?:[\w-]+ ){0,3}(?:diet|budget)|unwilling|willing to)
    i <adv>find it (?:hard|difficult|easier) to (?!believe|say|tell|understand)\w+|i <adv>find (?!(?:it|this|that|out|myself|the)\b).{3,80} (?:\w+(?:ing|ful|ive|ous|able|ant|al|ish|ient|less|some)|dull|hard|easier|difficult)|i <adv>follow an?|i (?:learn|work|study|focus|sleep|think) (?:best|better)
    i <adv>(?:get|become|feel|experience) <adv>(?:\w+ ){0,2}(?:(?:sea|car|motion.)sick\w*|migraines|headaches|anxious|nauseous|dizzy|claustrophobic|overwhelmed|bored) (?:on|in|when|from|by|with|around|easily)
    my (?:all.time |least )?(?:favou?rite|preferred|preference|go.to|usual)|(?!(?:it|this|that)\b)[\w -]{3,50} (?:gives? me (?:migraines|headaches|a headache|hives)|makes? me (?:feel )?(?:sick|ill|anxious|nauseous|dizzy)|drives? me (?:mad|crazy|nuts)|(?:is|are)(?:n't| not) (?:really )?my thing)
    <we_have> (?:stopped|quit|given up|gave up|gone off|started) (?:eating|drinking|smoking|using|wearing|watching|playing|coffee|alcohol|meat|sugar|caffeine|dairy)|i (?:eat|drink) .{3,40}(?:again|now)|i (?:take|drink|have) my (?:coffee|tea)|i(?:'ve| have)? (?:gone|went|became) <being>
    i <adv>(?:<dont> <adv>)?(?!<no_habit>\b)\w+ (?!<at_hand>\b)\w+|i <adv><cant> (?:have|do) (?!<at_hand>\b)\w+|i <adv>get (?:sea|car|air|travel.)sick
    (?:not a|big|huge) (?:big )?fan of|<cant> stand|no (?:\w+ ){1,2}for me|(?!(?:it|this|that)\b)[\w -]{3,30} (?:tastes? .{3,25} to me|do(?:es)?n'?t agree with me)
  decision: |
    <we_have> (?:decided|chose|chosen|settled on|agreed (?:on|to|that)|opted|standardi[sz]ed on|went with)|<we_are> (?:going with|sticking (?:with|to)|switching to|dropping)|(?:the |our |final )?decision(?: is|:)
    <we_have> (?:switched|migrated|moved|renamed|replaced|changed) (?!(?:it|this|that|them|these|those|my mind|on)\b).{0,60}(?:to|with|from|over) \S+|we(?:'ve| have)? (?:dropped|stopped using|no longer use)
    <we> <adv>use (?!(?:it|this|that|these|the|a)\b)\S+|we <adv>(?:deploy|release|ship|meet|bill|invoice|host|store|keep|name|write|indent|pay|charge)(?! (?:it|this|that)\b) \S+
    we <adv>(?:<dont> <adv>)?(?!<no_habit>\b)\w+ (?!<at_hand>\b)\w+|we(?:'re| are) (?:now |still )?(?:on|using|running) <name>|<we_have> (?:sold|cancell?ed|closed) (?:my|our|the) (?:\w+ )?(?:car|house|flat|apartment|bike|shop|business|subscription|account)
  goal: |
    my (?:main |long.term |big )?(?:goal|dream|ambition|resolution)(?: for (?:this|next) year| this year)? is to (?!(?:write|create|make|get|build|have|find) (?:a|an|the|this)\b)
    <we_are> (?:currently |also )?(?:training for|saving (?:up )?for|learning (?:<name>|to play|the )|studying for|expecting a)
  fact: |
    (?:my|our) (?:(?!<trouble> (?:is|are)\b)[\w'-]+ ){1,4}?(?:is|are|runs? on|lives? (?:in|at|on)) (?:now |still )?(?:(?:called|named) \S+|(?:(?:on|at|in|an?|the|every|port) ){0,2}(?:<name>|\S*\d\S*))
    (?:my|our) (?:\w+ ){0,2}(?:code|number|address|size|budget|rate) is (?:now )?\S*\d\S*
    <we> <adv>(?:\w+ ){1,5}(?:on <days>|every (?:day|week|month|morning|evening|night|\w+day))
    (?:all )?(?:of )?our (?:(?!<trouble> )[\w'-]+ ){1,3}(?:uses?|starts?|ends?|opens?|closes?|meets?|runs?|(?:is|are) (?:written|hosted|based|stored|kept|built|due))|(?:my|our) (?:\w+ ){1,2}(?:is|are) (?:usually|always|normally|typically)
  # It holds for the moment, or points at something in this chat.
  momentary: |
    just (?:this|the) once|this (?:time|once)|for now|for today|today|tonight|tomorrow|right now|at the moment|this (?:morning|afternoon|evening|week|weekend)|for the (?:rest of (?:this|the)|next \w+)
    (?:for|in|on|with|during|about) th(?:is|ese) (?!(?:project|repo|repository|codebase|team|house|company|machine|laptop)\b)\w+|here[.!]?$|the (?:following|above)|below
    ^\W*(?:i|we)(?:'d|'m|'re|'ve)? (?:[\w']+ ){0,2}(?:<liking>|rather|use|with|of|on) (?:it(?! (?:when|if)\b)|this|that(?! you\b)|these|those|your|you(?! (?:didn'?t|not|never|always|don'?t)\b)|how|what|the (?:idea|first|second|third|last|other|way you|sound|look|suggestion))
    (?:for|with|to|about|in|do|add|use) (?:it|that|this)\W*$|never mind|<am> (?:afraid|sorry) (?:that|i|it|you)|not sure|error|exception|traceback|(?:is|are)(?:n't| not) working|doesn'?t work|broken|failing|crash\w*
    (?:maybe|perhaps|what if|i wish|if i (?:were|was|had))
  # What follows is somebody else's text, or the user's only as material.
  hands_over: |
    (?:translat\w+|re-?write|rephrase|reword|paraphrase|proofread|correct|improve|edit|polish|shorten|summari[sz]e|fix|check|review|classify|analy[sz]e|complete|continue|grade|rate|convert|reply|respond|answer|draft|write|say|mean|explain|read|tl;?dr|in <name>|to <name>)\b[^.!?:\n]{0,100}(?::|\n)
    (?:wrote|writes|said|says|sent|asked|replied|reads|posted|texted|told me|e-?mail|message|letter|text|review|comment|post|note from \w+|bio|essay|story|poem|transcript|quote|example|sentence|prompt|dialogue|lyrics|article|ticket|readme|log|output|objective|constraints|instructions|question \d+)(?: [^.!?:\n]{0,40})?:
    (?:this|the following|the below|my|her|his|their) (?:\w+ )?(?:e-?mail|message|letter|text|paragraph|review|post|essay|story|transcript|draft|bio|passage|article)\b[^\n]{0,60}\n
    (?:^|(?<=[.!?,] )|(?<=you )|(?<=please )|(?<=pls ))(?!(?:remember|note|keep|know|get|bear|follow|do|use|save|for|in|on|with|about|and|but|so|like|as|after|from|at|i|we)\b)\w+ (?:up |at |over |through |me with )?(?:this|these|the following)(?: [^.!?:\n]{0,60})?:\s
    (?:write|draft|compose)\b[^.!?:\n]{0,60} (?:from|as|on behalf of) (?:my|our) <kin>
    (?:how (?:do|would) (?:you|i) say|translate|other ways to say|what does .{0,20}mean by)
    (?m:^(?:from|to|cc|sent|date): |^-+ ?(?:forwarded|original) message|^on .{5,80} wrote|^(?:dear|hi|hello|hey) [\w .]{2,30},\s*$|^(?:user|human|assistant|system|q|a|me): )
  reported: |
    (?:he|she|they|someone|people|<name>|my \w+|the \w+|it) (?:\w+ )?(?:said|says|wrote|writes|thinks?|told me|claims?|keeps saying|asked)|(?:tell|ask|remind|text|e-?mail|message) (?:him|her|them|<name>|my \w+|the \w+)|(?:saying|that says|write that|say that)
  role_play: |
    pretend|imagine (?:that |if )?(?:i|you|we)|role.?play\w*|act (?:as|like)|let'?s (?:play|say|assume|suppose)|suppose (?:that )?(?:i|we)|hypothetical\w*|(?:stay|be) in character|you are (?:now )?(?:an?|my) \w+|you're (?:now )?(?:an?|my) \w+|you will (?:be|play|act)|i(?:'ll| will) (?:be|play) (?:the|an?)|in the voice of|from the (?:perspective|point of view) of|in (?:the )?first person|text adventure|(?:translate|correct|proofread) (?:everything|whatever|all) i
  role_play_over: |
    (?:stop|end|enough|done|drop|quit)(?: \w+){0,2} (?:pretending|role.?play\w*|game|act)|out of character|back to (?:reality|normal|work|real life)|in real life|for real|seriously though
  # A list is the user's own only under one of these.
  own_list: |
    about me|(?:my|some|ground|house|few|standing) (?:rules|preferences)|remember|from now on|things to know|for the future
  everywhere: |
    <manner>|in (?:all|any|every) (?:of )?(?:my |our )?(?:projects?|repos?|chats?)|everywhere|anywhere|in general|across projects|no matter
  # A fact with one of these is asked for when it is needed, and shapes no other answer.
  looked_up: (?:code|pin|combo|combination|number|id|serial|plate|reference) is|\d{5,}
  negation: |
    not|never|no|\w+n't|dont|cant|cannot|hate|dislike|despise|detest|loathe|avoid|refuse|aversion|stop(?:ped)?|quit|gave up|given up|without|allergic
  change: |
    no longer|any ?more|switch(?:ed|ing)|mov(?:ed|ing)|migrated|renamed|replaced|changed|instead|(?<!right )(?<!for )(?<!from )now|these days|nowadays|quit|stopped|dropped|gave up|given up|again|correction|updated?|scratch that|forget what i said|after all|actually|extended|postponed|rescheduled|increased|raised|reduced|lowered|cancell?ed|sold
  # It puts an end to what its group names, or gives that another value.
  ending: |
    (?:<we_have> )?(?:sold|left|quit|dropped|fired|replaced|got rid of|cancell?ed|switched (?:away )?from|no longer \w+) (?:the |my |our )?(<name>)(?=[,.;!]|$| (?:and|for|with|to|last|in|now)\b)
    (<name>) (?:has )?(?:closed|shut down|retired|is gone|went bust)
    <we_have> (?:raised|lowered|increased|reduced|changed|cut|updated) (?:my|our) ((?:[\w-]+ ){0,2}?[\w-]+) to
    (?:<we_have> )?sold (?:the|my|our) ([\w-]+)(?=[,.;!]|$| (?:and|last|yesterday)\b)
    (?:my |our |the )?(?!(?:it|that|this|i|we)\b)([\w-]+) (?:has |is )?(?:now )?(?:moved|changed|switched) to <days>
    (?:i )?(?:broke|split) up with (<name>)|me (?:and|n) (<name>) (?:broke|split) up|(<name>) and i (?:broke|split) up
    (?:scrap|forget) (?:the|that|my) (?:no ((?:[\w-]+ )?[\w-]+) (?:thing|rule)|((?:[\w-]+ )?[\w-]+) rule)(?=[,.;!]|$)
    (<flourish>) (?:are|is) (?:fine|ok(?:ay)?|allowed) (?:now|again|after all)|you can use (<flourish>) (?:again|now)
  correction: |
    no(?:pe)?[,.!]|no wait|wait,|actually|sorry,|oops|correction|scratch that|make (?:it|that)|i meant|my (?:bad|mistake)|that'?s (?:wrong|not right)|that should (?:be|have been)|change (?:it|that) to|on second thought|not \S+,
  # One value at a time holds for each of these, so a later statement follows an earlier one. Each also has
  # the question that asks for it.
  slot name: |
    who am i|my (?:first |full )?name|<am> called|i go by|call me|address me as
  slot home: |
    where (?:do|am) <we> (?:live|living|based)|(?:my|our) (?:home ?)?(?:town|city)|<we> (?:\w+ )?live (?:in|on|at|near)|<we_are> (?:\w+ )?(?:based|living|located)|<we_have> (?:moved|relocated)(?: house| back| from <name>)? to
    ^(?:now )?(?:live|living|based) in|(?:rent|own|bought) (?:an?|my|our) (?:[\w-]+ ){0,2}(?:flat|house|apartment|place) in|^<we_are> in <name>(?: now| btw)?\W*$|^(?:just )?moved to <name>
  slot employer: |
    (?:where|who|which \w+) (?:do|am) i work\w*|work(?:ing)? (?:at|for) <name>|(?:new|my) (?:job|employer)|changed jobs|<we_have> (?:joined|left|quit) <name>|started (?:working )?(?:at|with|for) <name>|retired
  slot age: |
    how old am i|<am> \d\d?(?: years? old|[,.]|$)|i (?:just )?turned \d\d
  slot diet: |
    (?:<am>|i(?:'ve| have)? (?:gone|went|became)) (?:\w+ ){0,3}(?:vegan|vegetarian|veggie|pescatarian)|i (?:\w+ )?eat(?:ing)? (?:meat|fish)
  slot system: |
    (?:<am> (?:\w+ )?(?:on|running|using)|i (?:use|run)|(?:switched|moved|migrated)(?: \w+){0,4} to|(?:laptop|machine|os) (?:is|runs)(?: now)?|<am> on an? \w+ with) (?:an? )?(?!android|iphone|ios)<system>
  slot editor: |
    \w*vim|emacs|vs ?code|helix|zed|sublime|intellij|pycharm
  slot indentation: |
    tabs|(?:use|prefer|with|two|four|\d) spaces
  slot packages: |
    npm|pnpm|yarn|bun
  slot units: |
    metric|imperial|celsius|fahrenheit|use (?:inches|feet|miles|centimet\w+|kilomet\w+)
  slot length: |
    (?:short(?:er)?|brief|concise|terse|long(?:er)?|detailed|thorough) (?:answers|replies|responses|explanations)|(?:answers|replies|responses) (?:short|brief|concise|detailed)
  slot language: |
    (?:answer|reply|respond|talk|speak|write to me)(?: \w+){0,2} in (?-i:[A-Z]\w+(?:ish|an|ch|ese))
  slot car: |
    i (?:\w+ )?drive an?|my (?:new )?car is

  # A model's note that only tells what went on in the chat.
  narration: |
    user (?:has |had |also )?(?:ask(?:ed|s)|request(?:ed|s)|inquired|expressed|mentioned \w+ing|wants to know|is (?:looking|asking|seeking|inquiring|trying))

  # Messages that tell nothing.
  refusal: |
    i (?:<dont>|<cant>|couldn'?t|could not|didn'?t|did not|am unable to|am not able to) (?:\w+ )?(?:know|have|find|see|recall|remember|access|tell|help|locate)|<am> (?:not (?:sure|able|aware)|unable|afraid)|i have no|(?:there(?:'s| is) )?no (?:record|information|memory|mention) (?:of|about|on)|you (?:haven'?t|have not|never|didn'?t) (?:told|tell|mention\w*|shared?|said|given)|that(?: is|'s) not something|as an ai
  pleasantry: |
    (?:<am> )?(?:glad|happy) (?:to|it|that|i|you)|you'?re (?:very )?welcome|no problem|my pleasure|any ?time|let me know|feel free|good luck|hope (?:this|that|it)|have a (?:good|great|nice)|is there anything|anything else|will do|of course|sure thing|certainly|great question|good question|(?:<am> )?sorry|i apologi[sz]e|see you|talk (?:soon|later)|take care|enjoy
  agreeing: |
    noted|understood|got it|ok(?:ay)?|will do|you(?: are|'re) right|good to know|i(?:'ll| will) (?:remember|keep)
  question: |
    what|what's|whats|which|when|where|where's|who|who's|whose|why|how|(?:do|does|did|is|are|was|were|can|could|would|should|have|has) (?:i|you|we|it|there|my|the|this|that|a|an)|remind me|(?:tell|show) me (?:what|my|again|wh\w+|how)
  reports_work: |
    done|fixed|deployed|merged|pushed|committed|created|added|updated|removed|renamed|migrated|installed|configured|booked|sent|saved|written|(?:re)?wrote|drafted|finished|completed|resolved|released|shipped|implemented|set up|(?:tests?|checks?) (?:now )?pass\w*|now (?:works|runs|passes)|is (?:live|ready)
  next_step: |
    (?:is|are|comes?) next|(?:is|are) (?:still )?left(?! (?:in|on|at|to right))|next (?:step|up|time|session)|next(?: is|:| we| i)|still (?:to do|open|need|needs|have to|missing|left)|left to do|remain(?:s|ing)|to.?do:|(?:stop|pause|leave it|call it) (?:here|there|a day|for (?:today|now|tonight))|(?:continue|finish|resume|pick (?:it|this) up|carry on|do (?:that|it|the \w+)) (?:\w+ ){0,3}(?:tomorrow|later|next|on \w+day)|tomorrow (?:we|i)

  # What a request asks of memory.
  about_me: |
    what (?:else |all )?(?:do|did|have|can) you (?:\w+ )?(?:know|remember|learn\w*|recall|tell me|got|noted?|stored?) (?:\w+ )?(?:about|of|on) (?:me|myself)|who am i|(?:tell me|everything you know) about (?:me|myself)|describe me|do you (?:know|remember) (?:me|who i am)|what are my (?:preferences|rules)|(?:my|a short) bio|introduce me
  of_self: am i|do i (?:<liking>|own|speak|eat|drink)
  resuming: |
    where (?:did|do|had) (?:we|i) (?:leave|left|stop|get to|end)(?: off| it| things)?|where (?:we|i) (?:left(?: off| it| things)?|stopped|were)|where (?:were we|was i)|what (?:were we|was i) (?:\w+ )?(?:doing|working on)|what(?:'s| is| was) (?:still )?(?:next|left|open)(?=\W*$)|(?:continue|resume|pick up|carry on with|get back to|back to) (?:with |on |working on )?(?:the|our|my|that) (?=.{0,40}(?:work|project|thing|stuff|task)\b)
  seeking: |
    recommend\w*|suggest\w*|advi[cs]e|ideas?|tips|options|should (?:i|we)|(?:can|could|do) i|best|good|must.\w+|some|for me|help me|find me|looking for|plan\w*|book|buy|order|cook|choose|pick

words:
  # They say how something is asked, and little of what about.
  weak: >
    remember remind recall mention say tell talk discuss ask happen work know think want need like use get go
    make take give show help let thing stuff kind type sort way one two something anything now still already
    really recent earlier last time first new look try call name continue resume carry pick left leave stop
    attempt back always never prefer good best recommend suggest keep day long based add create fix put
  reviewing: >
    summarise summarize summary recap conversation chat report standup timesheet weekly status update overview
    accomplish achieve
  writing: draft write prepare list
  filling: project task yesterday please today
  # A request with one of these may have the agent retell the chat.
  retelling: summarise summarize summary recap conversation chat above earlier translate
  acknowledging: >
    ok okay k kk yes yeah yep yup nope nah sure right alright fine good great nice cool perfect awesome
    excellent wonderful correct exactly agreed understood thanks thank thx ty cheers lot sorry hi hello hey bye
    goodbye morning evening night lol haha hmm oh ah wow lgtm continue proceed go ahead carry keep going next
    stop wait cancel retry try run fix sounds looks seems works worked makes sense got let lets now well really
    job work appreciate appreciated worries problem never mind helpful noted glad welcome
  pointing: it its that this those these they them their there he him his she her and also about
  ours: my mine our ours we us i
  past: did was were had happened remember remind recall earlier ago told said decided agreed mentioned
  asking: what which when where who whose how
  recalling: remind remember recall
  # Enough of these in a sentence, and it is in this language.
  common: the and i you my to of is it that for in with this what can how not have am are please

# Words that do the same for an offhand statement, so that what is learned of one holds for the others.
classes:
  itself: >
    ive ill dont doesnt didnt cant wont isnt arent wasnt havent hes shes theyre weve youre whats theres lets
    now still got get use want need make keep give write new last next since unless without stop back going one
  kin: >
    wife husband partner spouse girlfriend boyfriend fiance fiancee son sons daughter daughters kid kids child
    children baby toddler teenager twins boy boys girl girls mother mum mom father dad parents grandson
    granddaughter grandkids dog dogs cat cats puppy kitten eldest youngest family hubby wifes husbands partners mums
    moms dads
  often: >
    always never usually normally typically generally rarely seldom mostly every each daily weekly monthly yearly
    twice ever whenever default permanently strictly exclusively forever anymore
  days: mondays tuesdays wednesdays thursdays fridays saturdays sundays weekdays weekends mornings evenings nights
  day: monday tuesday wednesday thursday friday saturday sunday
  month: january february march april june july august september october november december
  soon: today tonight tomorrow yesterday tmrw earlier afternoon atm suddenly accidentally
  long: year years yrs decade decades months childhood birth lifelong
  count: two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty sixty
  liking: >
    prefer like love enjoy adore hate dislike despise detest loathe avoid refuse favourite favorite fan rather
  state: >
    vegan vegetarian veggie pescatarian coeliac celiac diabetic dyslexic autistic colourblind colorblind deaf
    pregnant married divorced widowed retired sober teetotal muslim jewish catholic hindu kosher halal allergic
    allergy allergies intolerant asthma asthmatic diabetes adhd epilepsy arthritis migraines eczema wheelchair
    freelance freelancer
  dwelling: live lives living rent own work works teach based moved switched drive study speak charge
  fault: >
    error errors bug crash crashes crashed failing fails failed broken broke stuck wrong weird exception timeout
    hangs undefined null
  thinking: think guess wonder wondering suppose reckon meant mean understand forgot tried trying feel feeling
  pointing: this that these those it its thats here

# A note and a request that share no word may still be about one thing.
topics:
  food: >
    food eat meal dinner lunch breakfast brunch snack recipe cook bake dish cuisine restaurant menu dining dine
    takeaway grocery ingredient dessert diet nutrition protein vegan vegetarian pescatarian meat beef pork chicken
    fish seafood shellfish dairy cheese milk lactose gluten coeliac nut peanut egg sugar spicy garlic onion
    mushroom coriander cilantro halal kosher keto carb smoothie soup salad pasta pizza cafe catering picnic
  drink: drink coffee tea caffeine wine beer cocktail alcohol sober teetotal bar pub beverage juice nightlife
  travel: >
    travel trip holiday vacation visit flight fly airline airport train hotel hostel resort accommodation cruise
    tour tourist destination itinerary sightseeing attraction beach museum abroad getaway aisle layover luggage
    crowded excursion
  outdoors: >
    outdoor activity adventure hike hiking camping climb mountain height swim snorkel diving kayak boat ski sport
    nature wildlife park zoo
  fitness: >
    fitness exercise workout gym cardio jog marathon cycling yoga pilates muscle strength weights stretch
    knee joint injury hiit athletic
  health: >
    health doctor medication medicine painkiller symptom allergy allergic asthma diabetes migraine pain sleep
    therapy pregnant supplement vitamin dentist pharmacy
  clothes: >
    clothes clothing wear outfit wardrobe fashion dress shirt trousers jeans jacket coat sweater suit shoe boot
    sneaker heel accessory jewellery jewelry handbag fabric wool leather cotton polyester silk garment
  grooming: >
    skin skincare beauty cosmetic makeup hair shampoo moisturiser moisturizer sunscreen cream lotion serum perfume
    fragrance scented nail shave deodorant lipstick
  screen: >
    movie film tv series watch binge episode cinema netflix documentary drama comedy sitcom horror thriller anime
    animated subtitle actor
  music: music song album band artist playlist concert jazz rock classical pop rap metal podcast listen guitar piano
  books: book novel author fiction audiobook ebook paperback poetry biography literature
  games: game gaming multiplayer console playstation xbox nintendo rpg shooter puzzle boardgame videogame
  learning: >
    learn study course lecture textbook tutorial exam school university classroom teacher tutor education
    flashcard lesson
  vehicles: car vehicle suv truck motorcycle sedan drive driving diesel petrol gasoline hybrid ev commute bike
  pets: pet dog cat puppy kitten breed vet rabbit bird parrot aquarium reptile animal
  home: home house flat apartment furniture decor kitchen garden plant sofa rent mortgage appliance cleaning
  money: money budget invest saving stock fund crypto tax loan debt bank pension insurance cheap expensive afford
  billing: charge rate fee price invoice quote bill euro dollar pound vat
  family: gift present birthday anniversary wife husband partner daughter son kid child family mum mom dad wedding
  calendar: meeting calendar schedule appointment reschedule availability slot timezone
  mail: email mail letter newsletter signature reply tone greeting
  gadgets: phone laptop tablet headphones camera gadget smartwatch monitor keyboard apple android iphone
  git: git commit branch merge rebase push squash pr repo
  system: install package linux nixos ubuntu debian macos windows brew apt nix shell terminal
  releasing: deploy deployment release production staging rollback ship
  testing: test pytest unittest jest mock coverage
  data: database sql postgres postgresql mysql sqlite migration schema orm
