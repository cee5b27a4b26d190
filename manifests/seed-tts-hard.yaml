# Seed-TTS test-hard. Give --data the unpacked seedtts_testset, with your audio in outputs/hard or under --system.
format: 1
name: seed-tts-hard
protocol: seed-tts
utterances: zh/hardcase.lst
language: zh
rows: 400
known_list: seed-tts-hard
systems:
  ours: outputs/hard
licences:
  - covers: zh
    licence: none stated
    note: From seed-tts-eval's test set, whose prompts are taken from DiDiSpeech-2.
