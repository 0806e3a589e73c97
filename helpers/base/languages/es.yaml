# Spanish. en.yaml says what each entry is for.
cues:
  trouble: error\w*|fall[aoó]\w*|falta|rot[oa]|se cuelga|otra vez|de nuevo|no|problema
  question: ¿|qu[eé]|cu[aá]l(?:es)?|cu[aá]ndo|d[oó]nde|qui[eé]n|c[oó]mo|cu[aá]nt[oa]s?|por qu[eé]
  about_me: sabes (?:de|sobre) m[ií]|qui[eé]n soy
  resuming: d[oó]nde (?:nos|me|lo) (?:qued|dej|hab[ií]a)\w+|por d[oó]nde [ií]ba\w*|sigamos|seguimos con|retom\w+|continuemos
  agenda: mi (?:agenda|calendario|semana)|citas|plazos|qu[eé] (?:tengo|hay) (?:para|est[ae]|hoy|mañana|la|el|en l[oa]s)|se (?:me )?viene
  tasks: pendientes?|(?:queda|falta)n? por hacer|qu[eé] me (?:queda|falta)|tengo que hacer|mis tareas
  amounts: cu[aá]nt[oa]s?|promedio|gastado|presupuesto
  said: dij(?:e|iste|imos)|cont[eé]|coment[eé]|hablamos
  personal: mis?|nuestr[oa]s?|tengo|llevo|llevamos|hice|hicimos
  advice: me|puedo|podemos|debo
  past: hice|hicimos|hemos hecho|resumen|informe
words:
  filler: >
    al lo le les me te nos mis tu tus su sus yo con pero mas muy ya si ha he han hemos hay son ser estoy estan este esto estos
    estas ese esa eso algo todo todos otro otra unos unas cuando cuanto cuanta cuantos cuantas quien porque sobre entre hasta
    desde tengo tiene tienes tenemos puedo puede puedes podemos quiero necesito hacer haz hazme hago dame dime escribe va van voy
    ahora favor llevo lleva llevamos diferencia despues antes
  reviewing: resumen resume informe hice hicimos hecho
dates:
  months: enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
  weekdays: lunes martes miércoles jueves viernes sábado domingo
  numbers: un/una dos/par tres cuatro cinco seis siete ocho nueve diez
  ereyesterday: anteayer
  yesterday: ayer anoche
  today: hoy
  tomorrow: mañana
  day: día días
  week: semana semanas
  weekend: finde
  month: mes meses
  year: año años
  last: pasado pasada último última últimos últimas
  this: este esta
  next: próximo próxima próximos próximas viene
  ago: hace
  since: desde
  in: en de para
  until: hasta
  to: al
  between: entre
  and: "y"
