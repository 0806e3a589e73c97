# German. en.yaml says what each cue is for.
cues:
  lead_in: |
    ach(?: ja)?|und|aber|also|übrigens|außerdem|ja|nein|hallo|okay|danke|noch (?:et)?was|zur info|nur zur info|nebenbei|korrektur|kurzes update|(?:bitte )?(?:merk|merke) dir|denk (?:bitte )?daran|zur erinnerung
  possessive: mein(?:e[nmrs]?)?|unser(?:e[nmrs]?)?
  describes: (?:meine?|unsere?) (?:neue[rs]? )?((?:[\w'-]+ ){1,4}?)(?:ist|heißt|lautet)
  request: |
    (?:kannst|könntest|würdest|hast|weißt) du|(?:kann|soll) ich|was|wie|welche[rsnm]?|wo|wer|warum|wann|gibt es
    (?:bitte )?(?:hilf|such|find|gib|zeig|schreib|mach|buch|empfiehl|schlag|erstell|plan|erklär|prüf|änder|installier)e?|ich (?:brauche|möchte|will|suche|hätte gern)
  looked_up: \w*(?:code|pin|nummer|kennzeichen) (?:ist|lautet)
  change: |
    nicht mehr|keine?n? \w+ mehr|jetzt|inzwischen|mittlerweile|neuerdings|umgezogen|gezogen|umgestiegen|umgestellt|gewechselt|geändert|gekündigt|stattdessen|doch|wieder|verschoben|korrektur
  correction: |
    nein[,.!]|nee|doch (?:nicht|lieber)|moment,|korrektur|ich meinte|mach (?:daraus|lieber|doch)|stimmt nicht|quatsch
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
  of_own_likes: ich (?:mag|hasse|liebe|bevorzuge|meide|vertrage|esse|trinke)
  agenda: termine?|steht .{0,30}an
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
