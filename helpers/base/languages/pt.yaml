# Portuguese. en.yaml says what each entry is for.
cues:
  trouble: erros?|falh\w+|trava|quebr\w+|falta|de novo|não|problema
  question: o que|qual|quais|quando|onde|quem|quant[oa]s?
  about_me: sabes? (?:de|sobre) mim|quem sou
  resuming: onde (?:é que )?(?:par[aá]mos|parei|fic[aá]mos|est[aá]vamos)|vamos (?:continuar|retomar)
  agenda: minha semana|compromissos|prazos|vem a[ií]|tenho marcado
  tasks: pendentes?|pend[eê]ncias|(?:falta|tenho (?:de|que)|por) fazer|em aberto|minhas tarefas
  amounts: quant[oa]s?|gastei|or[cç]amento
  said: disse|falei|fal[aá]mos
  personal: meus?|minhas?|noss[oa]s?|tenho|fiz
  advice: posso|devo
  past: fiz|fizemos|resumo|relatório
words:
  filler: >
    da das dos na nas ao aos em com eu voce meus minhas seu sua isso isto esse essa tenho tem temos foi sao estou posso pode
    quero preciso fazer faz mais muito ja quando onde quem quais quanto quantos quantas escreve escreva diz
  reviewing: resumo relatório fiz fizemos
dates:
  months: janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
  weekdays: segunda terça quarta quinta sexta sábado domingo
  numbers: um/uma dois/duas três quatro cinco seis sete oito nove dez
  ereyesterday: anteontem
  yesterday: ontem
  today: hoje
  tomorrow: amanhã
  last: passado passada
  this: neste nesta
  next: vem
  ago: há atrás
  in: em
