# Polish. en.yaml says what each entry is for.
cues:
  question: co (?:to|jest|mam|mnie|mi)|jak(?:a|i|ie)?|ile|kiedy|gdzie|kto|czy|dlaczego
  about_me: o mnie wiesz|wiesz o mnie|kim jestem
  resuming: (?:gdzie|na czym) (?:sko[nń]czy|stan[eę])\w+|kontynuujmy|wr[oó][cć]my do
  agenda: mnie czeka|m[oó]j (?:kalendarz|tydzie[nń])|terminy|mam (?:w planach|zaplanowane)|nadchodz\w+
  tasks: do (?:zrobienia|za[lł]atwienia)|zaleg[lł]\w+|(?:jeszcze )?musz[eę] (?:jeszcze )?(?:zrobi|za[lł]atwi)[cć]|moje zadania
  amounts: ile|ilu|[lł][aą]cznie|w sumie|[sś]rednio|wyda[lł][ae]m
  said: (?:m[oó]wi|wspomina)[lł][ae]m|rozmawiali[sś]my
  personal: m[oó]j|moj[aei]|mojego|mojej|moich|nasz[ae]?|mnie|\w{2,20}[lł][ae]m
  advice: mog[eę]|powin(?:ien|n)[ae]m
  past: (?:z?robi|pracowa)[lł][ae]m|podsumuj|podsumowanie
words:
  filler: >
    w z na ze sie nie jest sa co jak jaka jaki jakie ile kiedy gdzie kto czy dla od przez przy albo juz jeszcze tylko cos mnie
    moj moja moje mojej mojego mam mamy moge musze chce zrob zrobic napisz daj prosze jakis tego tej
  reviewing: podsumuj podsumowanie robiłam robiłem
dates:
  months: >
    styczeń/stycznia/styczniu luty/lutego/lutym marzec/marca/marcu kwiecień/kwietnia/kwietniu maj/maju
    czerwiec/czerwca/czerwcu lipiec/lipca/lipcu sierpień/sierpnia/sierpniu wrzesień/września/wrześniu
    październik/października/październiku listopad/listopada/listopadzie grudzień/grudnia/grudniu
  weekdays: poniedziałek wtorek środa/środę czwartek piątek sobota/sobotę niedziela/niedzielę
  numbers: jeden dwa/dwie/dwóch trzy/trzech cztery/czterech pięć/pięciu sześć/sześciu siedem/siedmiu
  yesterday: wczoraj
  today: dziś dzisiaj
  tomorrow: jutro
  overmorrow: pojutrze
  day: dni dniach
  week: tydzień tygodniu tygodnie tygodni tygodniach
  month: miesiąc miesiącu miesiące miesiącach
  year: rok roku
  last: zeszły zeszłym ubiegłym ostatni ostatnie ostatnich ostatnim
  this: tym
  next: przyszły przyszłym następnym najbliższe najbliższych najbliższym
  ago: temu
  since: od
  in: w
