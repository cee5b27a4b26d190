# CV3-Eval's zero-shot sets. Give --data your clone of FunAudioLLM/CV3-Eval, and name your audio:
#   --system 'ours=/runs/ours/{set}/wavs'
format: 1
name: cv3
protocol: cv3
sets:
  zh: {utterances: data/zero_shot/zh/text, language: zh, rows: 500}
  en: {utterances: data/zero_shot/en/text, language: en, rows: 500}
  ja: {utterances: data/zero_shot/ja/text, language: ja, rows: 500}
  ko: {utterances: data/zero_shot/ko/text, language: ko, rows: 500}
  de: {utterances: data/zero_shot/de/text, language: de, rows: 500}
  es: {utterances: data/zero_shot/es/text, language: es, rows: 500}
  fr: {utterances: data/zero_shot/fr/text, language: fr, rows: 500}
  it: {utterances: data/zero_shot/it/text, language: it, rows: 500}
  ru: {utterances: data/zero_shot/ru/text, language: ru, rows: 500}
  hard_zh: {utterances: data/zero_shot/hard_zh/text, language: zh, rows: 60}
  hard_en: {utterances: data/zero_shot/hard_en/text, language: en, rows: 64}
systems:
  ours: results/{set}/wavs
licences:
  - {covers: texts and prompts, licence: not established, note: From FunAudioLLM/CV3-Eval. They may not be free to share.}
