# Seed-TTS test-zh. Give --data the unpacked seedtts_testset, with your audio in outputs/zh or under --system.
format: 1
name: seed-tts-zh
protocol: seed-tts
utterances: zh/meta.lst
language: zh
rows: 2020
known_list: seed-tts-zh
systems:
  ours: outputs/zh
licences:
  - covers: zh
    licence: none stated
    note: From seed-tts-eval's test set, whose prompts are taken from DiDiSpeech-2.
# The published scores of the human recordings. To check them, name their folder: --system ground-truth=FOLDER
claims:
  - {system: ground-truth, language: zh, metric: wer, value: "1.254", source: "Seed-TTS paper, Table 1 (as quoted by others)"}
  - {system: ground-truth, language: zh, metric: sim, value: "0.750", source: "Seed-TTS paper, Table 1 (as quoted by others)"}
  - {system: ground-truth, language: zh, metric: wer, value: "1.26", source: CosyVoice README}
  - {system: ground-truth, language: zh, metric: sim, value: "0.755", source: CosyVoice README}
