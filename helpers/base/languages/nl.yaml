# Dutch. en.yaml says what each entry is for.
cues:
  question: wat|welke?|wanneer|waar|hoe|hoeveel|waarom
  about_me: weet je (?:\w+ )?(?:over|van) (?:mij|me)|wie ben ik
  resuming: waar (?:waren we|was ik) gebleven|laten we (?:verder|door)gaan
  agenda: afspraken|komt (?:er ?aan|eraan)|op de planning|mijn week
  tasks: (?:moet ik|ik moet) nog|nog (?:open|te doen)|openstaand\w*|mijn taken
  amounts: hoeveel|hoe vaak|totaal|gemiddeld|uitgegeven
  said: gezegd|verteld|besproken
  personal: mijn|ik|onze|ons
  advice: (?:kan|moet|zal) ik
  past: gedaan|samenvatting
words:
  filler: >
    het een ik je jij mijn onze wat welke wanneer waar hoe hoeveel waarom heb hebben heeft zijn voor naar niet ook nog maar
    dat dit deze kan kun moet wil maak schrijf geef
  reviewing: samenvatting gedaan
dates:
  months: januari februari maart april mei juni juli augustus september oktober november december
  weekdays: maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
  numbers: een twee drie vier vijf zes zeven
  yesterday: gisteren
  today: vandaag vanavond
  day: dagen
  week: weken
  month: maand maanden
  year: jaar
  last: vorig afgelopen
  this: deze dit
  next: volgende volgend komende
  ago: geleden
  since: sinds
