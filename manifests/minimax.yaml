# MiniMax's multilingual test set. Give --data your copy of MiniMaxAI/TTS-Multilingual-Test-Set, and name your audio:
#   --system 'ours=/runs/ours/{set}'
# The set has no IDs, so each speaker's rows are counted from 1: dutch/dutch_female_001.wav.
format: 1
name: minimax
protocol: minimax
sets:
  arabic: {utterances: text/arabic.txt, language: ar, rows: 100, known_list: minimax-ar}
  cantonese: {utterances: text/cantonese.txt, language: yue, rows: 100, known_list: minimax-yue}
  chinese: {utterances: text/chinese.txt, language: zh, rows: 100, known_list: minimax-zh}
  czech: {utterances: text/czech.txt, language: cs, rows: 100, known_list: minimax-cs}
  dutch: {utterances: text/dutch.txt, language: nl, rows: 100, known_list: minimax-nl}
  english: {utterances: text/english.txt, language: en, rows: 100, known_list: minimax-en}
  finnish: {utterances: text/finnish.txt, language: fi, rows: 100, known_list: minimax-fi}
  french: {utterances: text/french.txt, language: fr, rows: 100, known_list: minimax-fr}
  german: {utterances: text/german.txt, language: de, rows: 100, known_list: minimax-de}
  greek: {utterances: text/greek.txt, language: el, rows: 100, known_list: minimax-el}
  hindi: {utterances: text/hindi.txt, language: hi, rows: 100, known_list: minimax-hi}
  indonesian: {utterances: text/indonesian.txt, language: id, rows: 100, known_list: minimax-id}
  italian: {utterances: text/italian.txt, language: it, rows: 100, known_list: minimax-it}
  japanese: {utterances: text/japanese.txt, language: ja, rows: 100, known_list: minimax-ja}
  korean: {utterances: text/korean.txt, language: ko, rows: 100, known_list: minimax-ko}
  polish: {utterances: text/polish.txt, language: pl, rows: 100, known_list: minimax-pl}
  portuguese: {utterances: text/portuguese.txt, language: pt, rows: 100, known_list: minimax-pt}
  romanian: {utterances: text/romanian.txt, language: ro, rows: 100, known_list: minimax-ro}
  russian: {utterances: text/russian.txt, language: ru, rows: 100, known_list: minimax-ru}
  spanish: {utterances: text/spanish.txt, language: es, rows: 100, known_list: minimax-es}
  thai: {utterances: text/thai.txt, language: th, rows: 100, known_list: minimax-th}
  turkish: {utterances: text/turkish.txt, language: tr, rows: 100, known_list: minimax-tr}
  ukrainian: {utterances: text/ukrainian.txt, language: uk, rows: 100, known_list: minimax-uk}
  vietnamese: {utterances: text/vietnamese.txt, language: vi, rows: 100, known_list: minimax-vi}
systems:
  ours: outputs/{set}
licences:
  - {covers: texts and prompts, licence: CC-BY-SA-4.0, note: "By MiniMax, at revision cb416f0 on huggingface.co."}
