# Seed-TTS test-en. Give --data the unpacked seedtts_testset, with your audio in outputs/en or under --system.
format: 1
name: seed-tts-en
protocol: seed-tts
utterances: en/meta.lst
language: en
rows: 1088
known_list: seed-tts-en
systems:
  ours: outputs/en
licences:
  - covers: en
    licence: none stated
    note: From seed-tts-eval's test set, whose prompts are taken from Common Voice.
# The published scores of the human recordings. To check them, name their folder: --system ground-truth=FOLDER
claims:
  - {system: ground-truth, language: en, metric: wer, value: "2.143", source: "Seed-TTS paper, Table 1 (as quoted by others)"}
  - {system: ground-truth, language: en, metric: sim, value: "0.730", source: "Seed-TTS paper, Table 1 (as quoted by others)"}
  - {system: ground-truth, language: en, metric: wer, value: "2.14", source: CosyVoice README}
  - {system: ground-truth, language: en, metric: sim, value: "0.734", source: CosyVoice README}
