# Turkish. en.yaml says what each entry is for.
cues:
  question: nedir|ne (?:zaman|kadar)|neler|nerede|hangi|nas[ıi]l|ka[cç]
  about_me: hakk[ıi]mda ne\w* biliyorsun|ben kimim
  resuming: nerede kal(?:d[ıi]|m[ıi][sş]t[ıi])[km]|devam edelim
  agenda: takvimim\w*|program[ıi]m\w*|randevular[ıi]m\w*|yakla[sş]an|ne(?:ler|yim)? var
  tasks: yap[ıi]lacak\w*|yapmam gereken\w*|bekleyen i[sş]\w*|g[oö]revlerim\w*|a[cç][ıi]k (?:kalan )?i[sş]\w*
  amounts: ne kadar|ka[cç]|toplam\w*|ortalama|harca(?:d[ıi]|m[ıi][sş][ıi])m
  said: s[oö]yle(?:di|mi[sş]ti)m|demi[sş]tim|konu[sş](?:tuk|mu[sş]tuk)
  personal: benim|bizim|bana|\w{2,20}[dt][ıiuü]m
  past: yapt[ıi][km]|[oö]zetle|[oö]zet
words:
  filler: bir bu şu ve ile için benim bana nedir neler nerede hangi nasıl kaç kadar zaman yok daha çok gibi yaz lütfen
  reviewing: özet özetle yaptım yaptık
dates:
  months: >
    ocak/ocakta şubat/şubatta mart/martta nisan/nisanda mayıs/mayısta haziran/haziranda temmuz/temmuzda
    ağustos/ağustosta eylül/eylülde ekim/ekimde kasım/kasımda aralık/aralıkta
  weekdays: pazartesi salı çarşamba perşembe cuma cumartesi pazar
  numbers: bir iki üç dört beş altı yedi
  today: bugün
  tomorrow: yarın
  day: gün günde
  week: hafta haftada
  month: ay ayda
  year: yıl yılda sene
  last: geçen
  this: bu
  next: gelecek önümüzdeki
