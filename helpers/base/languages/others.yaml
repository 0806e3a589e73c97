# The commonest few words of other widespread languages.
words:
  acknowledging: >
    merci beaucoup oui non accord gracias muchas si vale bueno grazie obrigado obrigada sim да нет спасибо хорошо
    ок продолжай 好 好的 谢谢 謝謝 继续 是的 可以 嗯 はい ありがとう ありがとうございます 了解 네 감사합니다 고마워
cues:
  personal: \w*(?:[我私僕]|우리|ของ(?:ฉัน|เรา|ผม))\w*
  agenda: \w*(?:日程|有什么安排|有什麼安排|予定|スケジュール|일정)\w*
  tasks: \w*(?:待办|待辦|还没做|還沒做|未完成|未完了|やること|残っているタスク|할 일|할일)\w*
  amounts: \w*(?:多少|几次|幾次|一共|总共|總共|いくら|何回|合計|얼마|몇 번|합계)\w*
