# The commonest few words of other widespread languages.
words:
  acknowledging: >
    merci beaucoup oui non accord gracias muchas si vale bueno grazie obrigado obrigada sim да нет спасибо хорошо
    ок продолжай 好 好的 谢谢 謝謝 继续 是的 可以 嗯 はい ありがとう ありがとうございます 了解 네 감사합니다 고마워
  ours: mon mes notre mi nuestro meu minha мои моя наш наша
