# German. en.yaml says what each cue is for.
parts:
  adv: |
    (?:(?:wirklich|eigentlich|generell|grundsätzlich|auch|sehr|total|echt|übrigens|jetzt|inzwischen|mittlerweile|nun|leider|absolut|überhaupt|einfach|lieber|ja|seit \w+(?: \w+)?) ){0,3}
  name: (?-i:[A-ZÄÖÜ][\w-]+)
  imperative: |
    (?:antwort|schreib|nutz|benutz|verwend|frag|nenn|mach|zeig|erklär|halt|lösch|push|committ?|formatier|rechne|
    schick|send|setz|füg|prüf|test|lass|fass|red|sag|buch|plan|start|beginn|verzicht|vermeid|acht|denk|erinner|
    schlag|führ|leg|speicher|änder|bleib|duz|siez)e?|sprich|gib|nimm|sei|empfiehl|\w+en sie
  kin: |
    frau|mann|partner(?:in)?|freund(?:in)?|sohn|söhne|tochter|töchter|kind(?:er)?|baby|mutter|vater|eltern|
    schwester|bruder|hund(?:e)?|katzen?|kater|pferd
  being: |
    vegan(?:er(?:in)?)?|vegetarier(?:in)?|vegetarisch|schwanger|verheiratet|geschieden|selbstst?ändig|in rente|
    farbenblind|linkshänder(?:in)?|allergisch|\w*intolerant|diabetiker(?:in)?
  system: nixos|linux|ubuntu|debian|fedora|arch|mac(?:os|book)?|windows
  manner: |
    emojis?|entschuldig\w+|einleitung(?:en)?|floskeln|antwort\w*|per du|per sie|duz\w*|siez\w*|nenn\w* mich|
    auf deutsch|auf englisch|gender\w*|anrede

cues:
  lead_in: |
    ach(?: ja)?|und|aber|also|übrigens|außerdem|ja|nein|hallo|okay|danke|noch (?:et)?was|zur info|nur zur info|nebenbei|korrektur|kurzes update|(?:bitte )?(?:merk|merke) dir|denk (?:bitte )?daran|zur erinnerung
  clause: |
    ich|wir|meine?|unsere?|außerdem|übrigens|bitte|ab (?:jetzt|sofort)
  run_on: |
    (?:was|wie|wo|wann|warum|welche[rsnm]? \w+) (?:soll|sollte|kann|könnte|muss|mache?) ich
  joint: und|aber|also|weil|denn|deshalb|daher|ach|übrigens|außerdem
  subject: (?<=\w{4} )(?:ich (?:bin|habe?)|wir (?:sind|haben))(?= )
  binding: wenn|dass|weil|falls|nachdem|bevor
  first_person: ich|mir(?<!gib mir)(?<!schreib mir)|mich|mein\w*|wir|uns\w*|bin|hab
  told: (?:ich|wir)(?!.*\b(?:du|dir|dich|dein\w*|will|möchte)\b)
  general: |
    immer|nie\w*|stets|jede\w*|alle\w*|wenn|falls|bevor|bei|kein\w*|nicht|nur|ohne|grundsätzlich|generell|standard\w*|regel|ab (?:jetzt|sofort)|\w*künftig|zukunft|hör auf|<manner>
  points_back: er|sie (?:ist|hat|mag|kann)|(?:der|die|das) (?:ist|hat|mag|kann|gilt)|sonst
  premise: |
    wegen|aufgrund|als|bei|seit|im|beim|aus
  for_keeps: merke? dir
  # The verb stands second. The groups are what is before it, the verb, and its subject.
  inverted: ((?:(?!(?:was|wie|wo|wann|warum|welche\w*|dann|da|so|das|es)\b)[\w-]+ ){0,3}?)(\w+e|bin|hab|mag|kann|sind|\w+en) (ich|wir)
  henceforth: ab (?:jetzt|sofort)|von (?:nun|jetzt) an|in zukunft
  rule_goes_on: (?:sondern |bitte )?(?:nimm|nutze?|benutze?|verwende|frage?)
  condition: (?:immer )?wenn
  supposing: wenn|falls
  linking: ist|sind|lautet|kostet|läuft|am|um|auf|jeden
  possessive: mein(?:e[nmrs]?)?|unser(?:e[nmrs]?)?
  describes: (?:meine?|unsere?) (?:neue[rs]? )?((?:[\w'-]+ ){1,4}?)(?:ist|heißt|lautet)
  request: |
    (?:kannst|könntest|würdest|hast|weißt) du|(?:kann|soll) ich|was|wie|welche[rsnm]?|wo|wer|warum|wann|gibt es
    (?:bitte )?(?:hilf|such|find|gib|zeig|schreib|mach|buch|empfiehl|schlag|erstell|plan|erklär|prüf|änder|installier)e?|ich (?:brauche|möchte|will|suche|hätte gern)
  rule: |
    (?:bitte )?<imperative> (?:\S+ ){0,8}(?:immer|nie|niemals|stets|grundsätzlich|generell|standardmäßig|jedes mal|ohne (?:zu fragen|rückfrage|nachfrage))
    bitte (?:\S+ ){0,4}(?:immer|nie|niemals|stets)|(?:immer|nie|niemals) (?:\S+ ){1,6}\w+en\W*$|du (?:sollst|musst|darfst) (?:\S+ ){0,4}(?:immer|nie|niemals)
    (?:.{0,120} )?(?:ab (?:jetzt|sofort)|von (?:nun|jetzt) an|in zukunft|(?:zu)?künftig|nie wieder)
    (?:immer )?wenn (?:ich|du) .{3,100}, (?:dann )?(?:bitte )?<imperative>|(?:bitte )?(?:duz|siez|nenn)e? mich|du (?:kannst|darfst) mich (?:\w+ )?(?:duzen|nennen)|(?:bitte )?frag(?:e)? (?:mich )?(?:bitte )?(?:vorher|bevor|erst)
    (?:bitte )?(?:keine|lass die|verzichte auf|spar dir die) (?:\w+ )?<manner>|hör auf,? .{0,40}zu \w+|(?:bitte )?halte? (?:deine|die) antworten
  identity: |
    ich heiße|mein name ist|ich bin <adv>(?:(?:keine?|eine?|der|die) )?(?:\w+e[r]? )?(?!ihrer|deiner|meinung)<name>|ich bin <adv>(?:nicht mehr )?(?:\w+ )?<being>|ich bin \d\d(?: jahre|\W*$)|ich bin <adv>gegen \w+ allergisch
    (?:ich (?:wohne|lebe|komme|stamme)|wir (?:wohnen|leben)) <adv>(?:in|bei|aus|mit|auf|allein|vegan|vegetarisch)|(?:ich bin|wir sind) (?:\w+ ){0,4}nach <name> (?:um)?gezogen
    ich arbeite <adv>(?:nicht mehr )?(?:bei|als|für|im|in|von|remote)|ich (?:studiere|unterrichte|leite|betreibe|spreche)|ich habe? (?:\S+ ){0,5}(?:gekündigt|neuen job|neue stelle|bei <name> angefangen)
    (?:ich habe?|wir haben) (?:eine?n?|zwei|drei|vier|\d) (?:\w+ )?<kin>|meine? <kin> (?:heißt|ist (?:\d+|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|elf|zwölf|allergisch|<name>|<being>)|wohnt|arbeitet|verträgt|mag|isst)
    ich habe? (?:eine? )?(?:\w+ )?(?:\w*allergie|\w*intoleranz|\w*unverträglichkeit|asthma|diabetes|adhs|zöliakie|migräne|bluthochdruck|höhenangst|flugangst|kein auto|keinen führerschein)
    ich (?:nutze|benutze|verwende|bin auf|arbeite (?:mit|unter)) <adv><system>|ich fahre einen?
  preference: |
    (?:ich (?:mag|liebe|hasse|bevorzuge|meide|vermeide|vertrage|verabscheue|verzichte|interessiere mich|stehe auf|lege wert)|wir (?:mögen|lieben|bevorzugen|meiden))
    ich (?!(?:weiß|verstehe|sehe|finde|habe|hab|bin|war|kann|brauche|will|möchte|bekomme|komme|glaube|denke|wollte)\b)\w+e (?:\S+ ){0,3}(?:gerne?|lieber|am liebsten|ungern|nie|niemals|immer|nur|meistens|ausschließlich|grundsätzlich|keine?n?|nicht mehr|wieder (?:fleisch|fisch|kaffee))
    ich kann (?:\S+ ){1,5}nicht (?:ausstehen|leiden|ab)|ich bin <adv>(?:kein |ein )?(?:großer )?fan|meine? lieblings\w+|am liebsten \w+e ich|ich habe? angst vor|mir (?:ist|sind) (?:\S+ ){1,5}(?:lieber|wichtig)
    ich (?:esse|trinke|rauche|vertrage|mag) (?:\S+ ){1,3}nicht
  decision: |
    (?:ich habe?|wir haben) (?:\S+ ){0,8}(?:entschieden|beschlossen|geeinigt|umgestellt|umbenannt|umgezogen)|(?:ich bin|wir sind) (?:\S+ ){1,6}(?:umgestiegen|gewechselt)|wir (?:nutzen|verwenden|benutzen|deployen|nehmen|bleiben bei) \S+|ich (?:nutze|benutze|verwende) \S+
  goal: |
    mein ziel ist|ich trainiere (?:\w+ )?für|ich spare (?:auf|für)|ich lerne (?:gerade |seit \w+ )?<name>
  fact: |
    (?:meine?|unsere?) (?!(?:code|frage|problem|fehler|skript|programm|idee|test)\b)(?:[\w-]+ ){1,3}(?:heißt \S+|(?:ist|lautet|läuft auf) (?:jetzt |am |im |die |der )?(?:<name>|\S*\d\S*))
  momentary: |
    (?:nur )?(?:dieses|dies|das eine) ?mal|ausnahmsweise|heute|morgen(?! (?:und|um))|gerade eben|im moment|vorerst|erstmal|für diese[nsr]? (?!projekt)\w+|immer noch|immer wieder|wie immer|noch nie|fehler\w*|vielleicht|folgende\w*
    (?:mag|liebe|hasse|bevorzuge) (?:das|es(?!,? wenn)|dies\w*|deine?n?|die idee|den (?:ersten|zweiten))
  hands_over: |
    (?:übersetz\w*|korrigier\w*|verbesser\w*|formulier\w*|fass\w*|kürz\w*|prüf\w*|antworte auf|beantworte|schreib\w*|auf <name>|ins <name>)\b[^.!?:\n]{0,100}(?::|\n)
    (?:schrieb|schreibt|sagte?|geschrieben|nachricht|mail|brief|zitat|beispiel|satz)(?: [^.!?:\n]{0,40})?:|wie sagt man|übersetze?
    (?:mach|räum|schau|überarbeite|glätte)e? (?:mir |dir |mal |bitte )*(?:das|dies\w*|folgende\w*)(?: [^.!?:\n]{0,60})?:\s
    (?m:^(?:von|an|betreff|gesendet): |^(?:sehr geehrte|liebe|hallo)r? [\w .]{2,30},\s*$)
  reported: |
    (?:er|sie|meine? \w+|<name>) (?:sagte?|meinte?|schreibt|schrieb|behauptet)|(?:sag|schreib)e? (?:ihm|ihr|ihnen)
  role_play: |
    tu so,? als|stell dir vor|rollenspiel|angenommen|nehmen wir an|du bist (?:jetzt )?(?:eine?|meine?) \w+|spiel(?:e)? (?:eine?n?|die rolle)|lass uns .{0,30}spielen
  role_play_over: |
    (?:schluss mit|ende|genug) (?:\w+ )?(?:rollen)?spiel\w*|im ernst|im echten leben
  own_list: |
    über mich|meine (?:regeln|vorlieben)|merk dir|ab jetzt
  everywhere: |
    <manner>|in (?:allen|jedem) projekt\w*|überall
  looked_up: \w*(?:code|pin|nummer|kennzeichen) (?:ist|lautet)
  negation: |
    nicht|nie|niemals|keine?[nmrs]?|hasse|meide|vermeide|verzichte|ungern|ohne
  change: |
    nicht mehr|keine?n? \w+ mehr|jetzt|inzwischen|mittlerweile|neuerdings|umgezogen|gezogen|umgestiegen|umgestellt|gewechselt|geändert|gekündigt|stattdessen|doch|wieder|verschoben|korrektur
  ending: |
    (<name>) (?:hat (?:zugemacht|geschlossen|aufgehört)|gibt es nicht mehr|ist (?:weg|verkauft|in rente))
    (?:(?:ich habe?|wir haben) )?(?:den|die|das|meine?n?) (<name>) (?:verkauft|gekündigt|abgeschafft)
    (?:ich habe?|wir haben) (?:meine?n?|unsere?n?) ([\w-]+) auf \S+(?: \w+)? (?:erhöht|gesenkt|geändert)
  correction: |
    nein[,.!]|nee|doch (?:nicht|lieber)|moment,|korrektur|ich meinte|mach (?:daraus|lieber|doch)|stimmt nicht|quatsch
  slot name: |
    wie heiße ich|ich heiße|mein name|nenn\w* mich
  slot home: |
    wo (?:wohne|lebe) ich|(?:ich (?:wohne|lebe)|wir (?:wohnen|leben)) <adv>(?:in|bei)|nach <name> (?:um)?gezogen|^wohnen? <adv>in
  slot employer: |
    wo arbeite ich|arbeite <adv>(?:nicht mehr )?(?:bei|für)|gekündigt|neuen job|neue stelle|bei <name> angefangen
  slot age: |
    wie alt bin ich|ich bin \d\d
  slot diet: |
    ich (?:bin|lebe|esse) (?:\w+ ){0,3}(?:vegan\w*|vegetari\w+|fleisch)
  slot system: |
    ich (?:nutze|benutze|verwende|bin auf) <adv><system>
  slot address: |
    per du|per sie|duz\w*|siez\w*
  slot language: |
    (?:antwort|sprich|red)\w*(?: \w+){0,4} auf (?-i:[A-Z]\w+sch)
  narration: |
    (?:be)?nutzer(?:in)? (?:fragte?|bat|bittet|sucht|möchte wissen)
  refusal: |
    (?:das )?(?:weiß|kenne) ich (?:leider )?nicht|ich (?:weiß|kenne|habe|kann|finde) (?:\w+ ){0,4}(?:nicht|keine?n?)|dazu (?:habe ich|liegt mir|liegen mir)
  pleasantry: |
    gern(?:e)? geschehen|sehr gerne?|freut mich|kein problem|viel (?:erfolg|spaß)|sag (?:mir )?bescheid|melde dich|tut mir leid|bis (?:dann|morgen|später)
  agreeing: |
    notiert|verstanden|alles klar|du hast recht|mache ich
  question: |
    was|wie|welche[rsnm]?|wo|wer|warum|wieso|wann|(?:kannst|weißt|hast) du|(?:ist|sind|gibt) (?:es|das|der|die)
  reports_work: |
    erledigt|behoben|erstellt|geändert|eingerichtet|installiert|gebucht|gesendet|verschickt|gespeichert|fertig|aktualisiert|läuft (?:jetzt|wieder)
  next_step: |
    als nächstes|nächste[rn]? schritt|noch offen|fehlt noch|(?:schluss|genug) für heute|morgen (?:weiter|machen wir)|machen (?:wir )?(?:\w+ )?(?:morgen|später)
  about_me: |
    was (?:weißt|weisst) du (?:\w+ ){0,2}über mich|wer bin ich|erzähl\w* (?:mir )?(?:\w+ )?(?:über|von) mi(?:ch|r)|kennst du mich|beschreib\w* mich
  of_self: (?:bin|mag|hasse|spreche) ich
  resuming: |
    wo (?:waren|sind) wir(?: \w+)?(?: stehen ?geblieben)?|wo (?:haben )?wir (?:\w+ )?(?:aufgehört|stehen ?geblieben)(?: haben| sind)?|woran haben wir (?:\w+ )?gearbeitet|was (?:ist|war) noch offen
  seeking: |
    empfiehl\w*|empfehl\w+|vorschl\w+|schlag\w*|ideen?|tipps?|soll(?:te)? ich|beste[nrs]?|gute[nrs]?|für mich|such\w*|plan\w*|buch\w*|kauf\w*|koch\w*

words:
  weak: >
    bitte mal noch schon auch nur immer nie jetzt dann denn doch wenn dass als aus mit nach vom zum zur im ins um
    den des die einem einer eines meinen meinem meiner dein deine du dir dich uns sie ihr man habe hab hast hat
    haben hatte bin bist war waren wird werden kann kannst können soll muss möchte will mach machen gemacht
    gibt gib sag sagen zeig etwas alles wer wann warum welches welchen heißt weiter gut gerne mag kein keine
  reviewing: zusammenfassung zusammen fasse bericht wochenbericht gearbeitet erledigt besprochen
  writing: schreib schreibe erstelle
  filling: projekt arbeit gestern zuletzt lass weitermachen
  retelling: zusammenfassung zusammen fasse übersetze oben
  acknowledging: danke vielen dank ja nein bitte weiter gut super prima passt klasse genau perfekt alles klar hallo
  pointing: es das dies dazu davon damit dort und auch
  ours: ich wir uns mein meine meinen meinem meiner unser unsere unserem unseren
  past: war waren hatte hatten gemacht gesagt besprochen entschieden damals
  asking: welche welcher welches wann wo wer wie
  recalling: erinnere erinnerst
  common: der die das und ich du nicht ist ein eine mit für auf mir mich bitte wir wie zu den

classes:
  itself: >
    bin hab habe hat haben war hatte kann kannst soll muss will möchte brauche mach schreib gib mal noch schon
    jetzt nur mehr kein keine keinen meinem meiner meinen unserem unserer uns dir mit für nach aus vor bitte wenn
    dass den dem des ohne
  kin: >
    frau mann partnerin sohn söhne tochter töchter kind kinder kleinkind zwillinge mutter vater eltern enkel hund
    hunde katze katzen kater familie
  often: >
    immer nie niemals stets grundsätzlich generell meistens normalerweise jeden jede jedes täglich wöchentlich
    monatlich standardmäßig künftig zukünftig dauerhaft ausschließlich prinzipiell
  days: montags dienstags mittwochs donnerstags freitags samstags sonntags werktags morgens abends nachts
  day: montag dienstag mittwoch donnerstag freitag samstag sonntag
  month: januar februar märz mai juni juli oktober dezember
  soon: heute gestern morgen gerade grad eben vorhin gleich nachher plötzlich diesmal
  long: jahr jahre jahren monaten kindheit geburt seit
  count: zwei drei vier fünf sechs sieben acht neun zehn elf zwölf
  liking: mag liebe hasse bevorzuge meide lieber liebsten gern gerne ungern vertrag vertrage verträgt ausstehen
  state: >
    veganer veganerin vegetarier vegetarierin vegetarisch schwanger verheiratet geschieden selbstständig rente
    rentner rentnerin allergisch allergie zöliakie diabetiker diabetikerin farbenblind linkshänder rollstuhl
  dwelling: wohne wohn wohnen lebe leben arbeite arbeiten studiere unterrichte fahre fahr spreche umgezogen
  fault: fehler fehlermeldung kaputt stürzt hängt falsch komisch
  thinking: glaub glaube denk denke meinte versteh verstehe vergessen versucht probiert frag finde
  pointing: das dies diese dieser diesen dieses diesem hier es

# Each phrase with its English, in the order in which they are tried.
dates:
  (?:in der |im |am )?(?:letzte|vergangene|vorige)[nrms]? (?=woche|monat|jahr|\w+tag|mittwoch): "last"
  diese[nrms]? (?=woche|monat|jahr): "this"
  (last|this) ?wochenende: \1 weekend
  (last|this) ?woche: \1 week
  (last|this) ?monats?: \1 month
  (last|this) ?jahr(?:es)?: \1 year
  (?:am |last ?)montag: last monday
  (?:am |last ?)dienstag: last tuesday
  (?:am |last ?)mittwoch: last wednesday
  (?:am |last ?)donnerstag: last thursday
  (?:am |last ?)freitag: last friday
  (?:am |last ?)samstag: last saturday
  (?:am |last ?)sonntag: last sunday
  vorgestern: day before yesterday
  gestern: yesterday
  heute: today
  vor einer woche: a week ago
  vor einem monat: a month ago
  vor zwei wochen: two weeks ago
  vor drei wochen: three weeks ago
  vor ein paar tagen: a few days ago
  vor (\d+) tagen: \1 days ago
  vor (\d+) wochen: \1 weeks ago
  vor (\d+) monaten: \1 months ago
  im (jan|feb|apr|jun|jul|aug|sep|nov)(?:uar|ruar|il|i|ust|tember|ember): in \1
  im märz: in march
  im mai: in may
  im oktober: in october
  im dezember: in december

topics:
  food: >
    essen esse abendessen mittagessen frühstück rezept rezepte kochen koche backen gericht vegetarisch
    vegetarier vegetarierin veganer veganerin fleisch fisch käse milch laktose nüsse erdnüsse zucker scharf pilze
  drink: trinken trinke getränk kaffee tee wein bier alkohol
  travel: reise reisen urlaub flug fliege fliegen flugangst zug bahn unterkunft ausflug strand
  outdoors: wandern berge klettern schwimmen zelten höhenangst aktivitäten
  fitness: training trainieren übungen laufen joggen knie rücken
  health: gesundheit arzt ärztin medikament allergie allergisch schmerzen schlaf
  clothes: kleidung anziehen trage jacke mantel hose schuhe kleid pullover wolle leder
  grooming: haut haare creme parfum kosmetik
  screen: filme serie serien kino schauen fernsehen krimi horrorfilme
  music: musik lied lieder konzert hören
  books: buch bücher roman romane lesen lese hörbuch
  games: spiel spiele brettspiel zocken
  learning: lernen lerne kurs prüfung studium
  vehicles: auto wagen fahrrad führerschein
  pets: haustier hund katze kater tierarzt
  home: wohnung haus möbel garten küche miete
  money: geld sparen aktien steuer kredit versicherung
  billing: stundensatz tagessatz honorar preis rechnung angebot
  family: geschenk geburtstag frau tochter sohn kinder mutter vater hochzeit
  calendar: termin termine kalender besprechung
  system: installieren installiere paket
