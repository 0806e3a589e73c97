# French. en.yaml says what each entry is for.
cues:
  trouble: erreurs?|échou\w+|échec|plante|cassé\w*|refuse|manque|encore|pas|impossible|problème
  question: qu'est|quel(?:le)?s?|quand|où|qui|combien|pourquoi|est-ce
  about_me: (?:sais|savez)[- ]\w* ?(?:de|sur) moi|qui suis[- ]je
  resuming: où (?:en )?(?:[eé]tions|[eé]tais|on en [eé]tait)|repren(?:ons|d)|continuons
  agenda: mon (?:calendrier|planning)|mes rendez-vous|[eé]ch[eé]ances|à venir|de pr[eé]vu
  tasks: reste\S* (?:\S+ ){0,2}[àa] faire|en suspens|en attente|mes t[âa]ches|dois (?:encore )?faire
  amounts: combien|moyenne|d[eé]pens[eé]s?
  said: (?:ai|as|avais|avait|avons) (?:dit|parlé)|auparavant
  personal: mon|ma|mes|notre|nos|j'ai
  advice: (?:dois|puis)-je|je (?:peux|dois)
  past: (?:ai|a|avons)\S* fait|r[eé]sum[eé]|bilan
words:
  filler: >
    au aux des ma nos votre te tu toi moi lui ils ses sa ces cet ai avons ont suis etait ete etre avoir fait faire fais peux
    peut pouvez veux dois faut mais donc plus tres tout tous quoi quand combien quels quelles qu ne ca donne ecris dis stp pour
  reviewing: résumé bilan
dates:
  months: janvier février mars avril mai juin juillet août septembre octobre novembre décembre
  weekdays: lundi mardi mercredi jeudi vendredi samedi dimanche
  numbers: une deux trois quatre cinq six sept huit neuf dix
  yesterday: hier
  today: aujourd
  tomorrow: demain
  day: jour jours
  week: semaine semaines
  month: mois
  year: année années ans
  last: dernier dernière derniers dernières
  this: ce cette
  next: prochain prochaine prochains prochaines
  since: depuis
  in: pour
