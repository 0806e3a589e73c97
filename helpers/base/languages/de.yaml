# German. en.yaml says what each entry is for.
cues:
  question: was|wie|wieviel\w*|welche[rsnm]?|wo|wer|warum|wieso|wann|(?:kannst|weißt|hast) du|(?:ist|sind|gibt) (?:es|das|der|die)|(?:habe?|bin) ich
  refusal: (?:weiß|kenne) ich (?:leider )?nicht|ich (?:weiß|kenne|habe|kann|finde) (?:\w+ ){0,4}(?:nicht|keine?n?)
  pleasantry: gerne? geschehen|sehr gerne?|freut mich|kein problem|viel (?:erfolg|spaß)|sag (?:mir )?bescheid|tut mir leid
  correction: nein[,.!]|nee|doch (?:nicht|lieber)|moment,|korrektur|ich meinte|mach (?:daraus|lieber|doch)|stimmt nicht
  next_step: als nächstes|nächste[rn]? schritt|noch offen|fehlt noch|(?:schluss|genug) für heute|morgen weiter
  about_me: wei(?:ß|ss)t du (?:\w+ ){0,2}über mich|wer bin ich|kennst du mich|beschreib\w* mich
  resuming: wo (?:waren|sind|war) (?:wir|ich)|aufgehört|stehen ?geblieben|woran haben wir|weitermachen|machen wir (?:\w+ ){0,4}weiter
  agenda: termine|kalender|steht .{0,30}an|demnächst|fristen
  tasks: noch (?:offen|zu tun|erledigen|machen)|offene[n]? (?:aufgaben|punkte)|meine aufgaben|unerledigt\w*
  amounts: wie ?(?:viele?|oft)|insgesamt|summe|durchschnitt\w*|bisher|ausgegeben|am (?:meisten|wenigsten)
  said: gesagt|erzählt|erwähnt|besprochen|vorgeschlagen|früher|ursprünglich
  personal: ich|wir|uns|mein\w*|unser\w*|war|waren|hatten?|damals
  owning: (?:mein|unser)\w* \w+
  describing: (?:mein|unser)\w* \w+(?= (?:ist|sind)\b)
  advice: (?:kann|soll|sollte) ich
  past: war|waren|hatten?|gemacht|gearbeitet|erledigt|besprochen|\w*bericht|zusammen\w*
  of_self: (?:bin|mag|hasse|spreche) ich
  pointing: es|das|dies|dazu|davon|damit|dort|und|auch|ihr|ihm
  trouble: \w*fehler\w*|fehl\w*|stürzt|absturz|kaputt|hängt|bricht|wieder|nicht|kein\w*|problem
  seeking: empfiehl\w*|empfehl\w+|vorschl\w+|schlag\w*|ideen?|tipps?|soll(?:te)? ich|beste[nrs]?|gute[nrs]?|für mich|such\w*|plan\w*
  likes: ich (?:mag|hasse|liebe|bevorzuge|meide|vertrage|esse|trinke)

words:
  wishing: ich
  weak: >
    bitte mal noch schon auch nur immer nie jetzt dann denn doch wenn dass als aus mit nach vom zum zur im ins um
    den des die einem einer eines meinen meinem meiner dein deine du dir dich uns sie ihr man habe hab hast hat
    haben hatte bin bist war waren wird werden kann kannst können soll muss möchte will mach machen gemacht
    gibt gib sag sagen zeig etwas alles wer wann warum welches welchen heißt weiter gut gerne mag kein keine
  filler: schreib schreibe erstelle projekt zuletzt lass viel viele eigentlich unterschied
  reviewing: zusammenfassung zusammen fasse bericht wochenbericht gearbeitet erledigt besprochen
  retelling: zusammenfassung zusammen fasse übersetze oben
  acknowledging: danke vielen dank ja nein bitte weiter gut super prima passt klasse genau perfekt alles klar hallo

dates:
  months: januar/jänner februar märz april mai juni juli august september oktober november dezember
  weekdays: montag dienstag mittwoch donnerstag freitag samstag sonntag
  numbers: einer/einem zwei/paar drei vier fünf sechs sieben acht neun zehn
  ereyesterday: vorgestern
  yesterday: gestern
  today: heute
  tomorrow: morgen
  overmorrow: übermorgen
  day: tag tage tagen
  week: woche wochen
  weekend: wochenende
  month: monat monats monate monaten
  year: jahr jahres jahre jahren
  last: letzte letzten letzter letztes letztem vergangene vergangenen vorige vorigen
  this: diese diesen dieser dieses diesem
  next: nächste nächsten nächster nächstes nächstem kommende kommenden
  ago: vor
  since: seit
  in: im am für
  until: bis
  between: zwischen
  and: und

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
  family: geschenk geburtstag frau tochter sohn kinder mutter vater hochzeit
