# English. helpers/base/cues.py says how this is read. The lines of a part are joined without a space.
parts:
  am: i'?m|i am
  dont: don'?t|do not
  cant: can'?t|cannot|can not|won'?t|will not
  liking: |
    prefer|like|love|enjoy|adore|favou?r|value|prioriti[sz]e|appreciate it when|hate|dislike|despise|detest|
    loathe|abhor|avoid|refuse|oppose|boycott|insist|steer clear|stay away|stick (?:to|with)|abstain|refrain|
    swear by|opt for|choose|gravitate|thrive|struggle with|adhere|care (?:\w+ )?about|believe in|require

cues:
  # What a clause may open with, before its statement.
  lead_in: |
    (?:oh|ah|and|also|but|so|well|plus|ok(?:ay)?|hey|hi|hello|yes|yeah|no|nope|right|anyway|btw|fyi|ps|actually|honestly|personally|because|since|as(?! an? )|though|although|however|now|again|thanks|sorry|ugh)
    by the way|for the record|for (?:future )?reference|for context|heads.up|one more thing|in general|generally|these days|nowadays|to be honest|good news|big news|correction|(?:quick |small |an )?update|reminder
    (?:just )?so you know|(?:please )?(?:remember|note|keep in mind|bear in mind|don'?t forget)(?: that)?|you should know(?: that)?|as you know|i told you|like i said
  possessive: my|our
  describes: (?:my|our) (?:new )?((?:[\w'-]+ ){1,4}?)(?:is|are|runs?)
  request: |
    (?:please )?(?:can|could|would|will|do|did|are|have) you|(?:can|could|should|do|shall) (?:i|we)|what|what's|which|how|why|where|who|is (?:it|there|this|that)|are there|any (?:ideas|tips|suggestions|advice|thoughts)
    (?:please )?(?:help|find|give|show|tell|write|make|book|suggest|recommend|fix|add|create|plan|draft|list|check|explain|get|set|put|run|update|change|remove|look|pick|send|install|use|try|redo|rewrite|order|schedule|compare|summari[sz]e|convert|tidy|clean|rename|refactor|delete|deploy|commit|push|bump|review|generate|implement|move|build|open|merge|revert|go|carry on|continue)
    i (?:need|want|was wondering|wonder)|i'd like|i would like|<am> (?:trying|looking|wondering|not sure)|let's|here(?:'s| is| are)
  # A fact with one of these is asked for when it is needed, and shapes no other answer.
  looked_up: (?:code|pin|combo|combination|number|id|serial|plate|reference) is|\d{5,}
  change: |
    no longer|any ?more|switch(?:ed|ing)|mov(?:ed|ing)|migrated|renamed|replaced|changed|instead|(?<!right )(?<!for )(?<!from )now|these days|nowadays|quit|stopped|dropped|gave up|given up|again|correction|updated?|scratch that|forget what i said|after all|actually|extended|postponed|rescheduled|increased|raised|reduced|lowered|cancell?ed|sold
  correction: |
    no(?:pe)?[,.!]|no wait|wait,|actually|sorry,|oops|correction|scratch that|make (?:it|that)|i meant|my (?:bad|mistake)|that'?s (?:wrong|not right)|that should (?:be|have been)|change (?:it|that) to|on second thought|not \S+,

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
  of_self: am i|do i (?:<liking>|own|speak|eat|drink)|where do (?:i|we) (?:live|work)
  resuming: |
    where (?:did|do|had) (?:we|i) (?:leave|left|stop|get to|end)(?: off| it| things)?|where (?:we|i) (?:left(?: off| it| things)?|stopped|were)|where (?:were we|was i)|what (?:were we|was i) (?:\w+ )?(?:doing|working on)|what(?:'s| is| was) (?:still )?(?:next|left|open)(?=\W*$)|(?:continue|resume|pick up|carry on with|get back to|back to) (?:with |on |working on )?(?:the|our|my|that) (?=.{0,40}(?:work|project|thing|stuff|task)\b)
  # The person speaks of their own likes or needs.
  of_own_likes: |
    i(?:'m|'d|'ve| am)? (?:[\w']+ ){0,3}(?:<liking>|only|never|always|<cant>|allerg\w+|aversion|interested|fan|fear|afraid|vegan|vegetarian)|i have an?|i find
  agenda: agenda|appointments?|schedule for|my (?:day|week|schedule|plans)|coming up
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
