# Seed-TTS's three test sets. Give --data the unpacked seedtts_testset, and name your audio:
#   --system 'ours=/runs/ours/{set}/seed*'
format: 1
name: seed-tts
protocol: seed-tts
sets:
  en: {utterances: en/meta.lst, language: en, rows: 1088, known_list: seed-tts-en}
  zh: {utterances: zh/meta.lst, language: zh, rows: 2020, known_list: seed-tts-zh}
  hard: {utterances: zh/hardcase.lst, language: zh, rows: 400, known_list: seed-tts-hard}
systems:
  ours: outputs/{set}
licences:
  - covers: all three sets
    licence: none stated
    note: From seed-tts-eval's test set, whose prompts are taken from Common Voice and DiDiSpeech-2.
# The published scores of the human recordings. To check them: --sets en,zh --system 'ground-truth={set}/wavs'
claims:
  - {system: ground-truth, set: en, metric: wer, value: "2.143", source: "Seed-TTS paper, Table 1 (as quoted by others)"}
  - {system: ground-truth, set: en, metric: sim, value: "0.730", source: "Seed-TTS paper, Table 1 (as quoted by others)"}
  - {system: ground-truth, set: en, metric: wer, value: "2.14", source: CosyVoice README}
  - {system: ground-truth, set: en, metric: sim, value: "0.734", source: CosyVoice README}
  - {system: ground-truth, set: zh, metric: wer, value: "1.254", source: "Seed-TTS paper, Table 1 (as quoted by others)"}
  - {system: ground-truth, set: zh, metric: sim, value: "0.750", source: "Seed-TTS paper, Table 1 (as quoted by others)"}
  - {system: ground-truth, set: zh, metric: wer, value: "1.26", source: CosyVoice README}
  - {system: ground-truth, set: zh, metric: sim, value: "0.755", source: CosyVoice README}
