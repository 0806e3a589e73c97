# The commonest few words of other widespread languages.
words:
  acknowledging: >
    merci beaucoup oui non accord gracias muchas si vale bueno grazie obrigado obrigada sim да нет спасибо хорошо
    ок продолжай 好 好的 谢谢 謝謝 继续 是的 可以 嗯 はい ありがとう ありがとうございます 了解 네 감사합니다 고마워
cues:
  personal: мо[йяиё]|наша?|\w*(?:[我私僕]|우리|ของ(?:ฉัน|เรา|ผม))\w*
