# English. helpers/base/cues.py says how this is read.
cues:
  # Messages that tell nothing.
  question: |
    what|whats|which|when|where|who|whos|whose|why|how|remind me|(?:tell|show) me (?:what|my|again|wh\w+|how)
    (?:do|does|did|is|are|was|were|can|could|would|should|have|has|am) (?:i|you|we|it|there|my|the|this|that|a|an)
  refusal: |
    i (?:don'?t|do not|can'?t|cannot|couldn'?t|could not|didn'?t|am unable to) (?:\w+ )?(?:know|have|find|see|recall|remember|access|tell|help)
    i(?:'m| am) (?:not sure|unable|afraid)|i have no|no (?:record|information|memory) of|you (?:haven'?t|never|didn'?t) (?:told|tell|mention\w*)
  pleasantry: |
    (?:i'm )?(?:glad|happy) (?:to|it|that|i|you)|you'?re welcome|no problem|let me know|feel free|good luck|hope (?:this|that|it)|anything else|will do|of course|sorry
  # How a message opens that puts the one before it right.
  correction: no(?:pe)?[,.!]|no wait|wait,|actually|sorry,|oops|correction|scratch that|make (?:it|that)|i meant|change (?:it|that) to|not \S+,
  next_step: |
    (?:is|are|comes?) next|next (?:step|up|time)|next(?: is|:)|still (?:to do|open|needs?|missing)|left to do|to.?do:
    (?:stop|pause|leave it|call it) (?:here|there|a day|for (?:today|now))|(?:continue|finish|carry on) (?:\w+ ){0,3}(?:tomorrow|later)

  # What a request asks of memory. With a model, the cues of tasks, events and amounts say this in any language.
  about_me: (?:know|remember|learn\w*|tell me) (?:\w+ )?about (?:me|myself)|who am i|describe me|my (?:preferences|rules|bio)|a short bio|introduce me
  resuming: |
    where (?:did |had )?(?:we|i) (?:leave|left|stop\w*|g[eo]t to|were)|where (?:were we|was i)|what (?:were we|was i) (?:doing|working on)|what'?s next
    (?:continue|resume|pick up|carry on|back to) (?:with |on |working on )?(?:the|our|my|that)|(?:let'?s|can we) (?:continue|resume|carry on|pick up)
  agenda: agenda|coming up|upcoming|deadlines|appointments|my (?:calendar|diary|schedule|day|week|plans)|(?:what'?s|have i got|do i have) on|am i (?:free|busy)
  tasks: |
    still (?:open|to do|(?:need|have|got) to)|to.?dos?|outstanding|loose ends|(?:open|my|pending|remaining) tasks|left to do|on my plate|putting off
    (?:what|anything) (?:\w+ ){0,3}(?:pending|unfinished|forg[eo]t\w*|(?:need|have|supposed) to do)|not (?:yet )?done
  amounts: how (?:many|much|often|far)|totals?|altogether|average|so far|budget|spen[dt]|spending|the (?:most|least)
  said: (?:i|we|you) (?:say|said|tell|told|mention\w*|ask\w*|g[ai]ve|suggested|recommended|discuss\w*|talk\w*)|previously|originally|(?:i|we) used to
  # A question on the user's own affairs has one of these, unless it asks for advice.
  personal: my|mine|our|ours|we|us|i|did|(?<=. )was|were|had|remember|remind|recall|earlier|ago
  # A request that names "my bike" gets the statement of what "my bike is".
  owning: (?:my|our) \w+
  describing: (?:my|our) \w+(?= (?:is|are)\b)
  advice: (?:how (?:do|would)|can|could|should) (?:i|we)
  past: did|(?<=. )was|^was (?:i|it|my|the|there)|were|had|happened|summar\w+|recap|report|standup|timesheet|worked|done
  of_self: am i|do i (?:like|love|hate|prefer|own|speak|eat|drink)|where do (?:i|we) (?:live|work)
  # A short request with one of these goes on from the turn before.
  pointing: it|its|that|this|those|these|they|them|their|there|he|him|his|she|her|and|also|about

  # Without a model, a request that is `seeking` gets what the user has said of their `likes` on its topic.
  # It says that something goes wrong.
  trouble: |
    \w*errors?|fail\w*|crash\w*|br(?:eaks?|oke|oken)|refus\w+|reject\w*|complain\w*|den(?:ied|ies)|hangs?|stuck|dies|throws|stops|missing|wrong|problem
    again|keeps|not|no|cannot|unable|\w+n't|cant|wont|doesnt|times? out|blows up
  seeking: recommend\w*|suggest\w*|advi[cs]e|ideas?|tips|options|(?:should|can|could|do) (?:i|we)|best|good|must.\w+|some|for me|help me|looking for|plan\w*
  likes: |
    i(?:'m|'d|'ve| am)? (?:[\w']+ ){0,3}(?:prefer|like|love|enjoy|value|prioriti[sz]e|hate|dislike|despise|detest|loathe|abhor|avoid|refuse|insist|only|never|always|can'?t|cannot|allerg\w+|aversion|interested|fan|afraid|vegan|vegetarian)
    i have an?|i find
  # These say it outright, and so need less of the request's words.
  wishes: i (?:\w+ )?prefer|my preference|^(?:please )?(?:always|never)

words:
  # Each line of `likes` and `wishes` holds one of these. Looking for them first is four times as quick.
  wishing: i my always never
  # They say how something is asked, and little of what about.
  weak: >
    remember remind recall mention say tell talk discuss ask happen work know think want need like use get go
    make take give show help let thing stuff kind type sort way one two something anything now still already
    really recent earlier last time first new look try call name continue resume carry pick left leave stop
    attempt back always never prefer good best recommend suggest keep day long based add create fix put
  # More such words, which only recall passes over.
  filler: >
    whats whos im ive id ill dont cant didnt isnt lets pls u ur draft project task idea next week ok okay thanks
    difference explain someone anyone us mr mrs ms dr every
  # They ask for an account of a period, and name no topic.
  reviewing: summarise summarize summary recap conversation chat report standup timesheet weekly status update overview prepare list decide
  # A request with one of these may have the agent retell the chat.
  retelling: summarise summarize summary recap conversation chat above earlier translate
  acknowledging: >
    ok okay k kk yes yeah yep yup nope nah sure right alright fine good great nice cool perfect awesome
    excellent wonderful correct exactly agreed understood thanks thank thx ty cheers lot sorry hi hello hey bye
    goodbye morning evening night lol haha hmm oh ah wow lgtm continue proceed go ahead carry keep going next
    stop wait cancel retry try run fix sounds looks seems works worked makes sense got let lets now well really
    job work appreciate appreciated worries problem never mind helpful noted glad welcome

# The words for each part of a date. Months and weekdays are in their order.
dates:
  months: january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sep/sept october/oct november/nov december/dec
  weekdays: monday tuesday wednesday thursday friday saturday sunday
  numbers: one/a/an two/couple three/few four five six seven eight nine ten
  yesterday: yesterday
  today: today tonight
  tomorrow: tomorrow
  night: night
  day: day days
  week: week weeks
  weekend: weekend
  month: month months
  year: year years
  last: last past previous
  this: this
  next: next coming
  ago: ago
  since: since
  in: in on during of from for early late mid
  until: until till by
  to: to through
  between: between
  and: and

# A statement that no model has given cues is found by its topic.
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
  family: gift present birthday anniversary wife husband partner daughter son kid child family mum mom dad wedding
  gadgets: phone laptop tablet headphones camera gadget smartwatch monitor keyboard apple android iphone
