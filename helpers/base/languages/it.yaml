# Italian. en.yaml says what each entry is for.
cues:
  trouble: error[ei]|fallis\w+|si blocca|rott[oa]|manca|di nuovo|non|problema
  question: cosa|che cosa|qual[ei]|quant[ie]|perch[eé]
  about_me: sai (?:di|su di) me|chi sono
  resuming: dov(?:e |')(?:eravamo|ero)|riprendiamo|continuiamo
  agenda: appuntamenti|impegni|scadenze|in programma
  tasks: in sospeso|(?:ancora|resta|rimane) da fare|cose da fare|devo (?:ancora )?fare
  amounts: quant[ie]|in totale|speso
  said: (?:ho|hai|avevo|abbiamo) (?:detto|parlato)
  personal: mi[oae]|miei|nostr[oaie]|abbiamo
  past: (?:ho|abbiamo) fatto|riassunto|riepilogo
words:
  filler: >
    gli dei della delle nel nella alla io ti ci mio mia miei mie ho hai abbiamo sono questo questa cosa quale quali quanti quante
    posso puoi voglio devo fai fatto dammi dimmi scrivi anche ancora piu molto non
  reviewing: riassunto riepilogo
dates:
  months: gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
  weekdays: lunedì martedì mercoledì giovedì venerdì sabato domenica
  numbers: uno due tre quattro cinque sei sette otto nove dieci
  yesterday: ieri
  today: oggi stasera
  tomorrow: domani
  overmorrow: dopodomani
  day: giorno giorni
  week: settimana settimane
  month: mese mesi
  year: anno anni
  last: scorso scorsa ultimi ultime
  this: questo questa quest
  next: prossimo prossima prossimi prossime
  ago: fa
  in: nel di
