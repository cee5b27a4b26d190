# F5-TTS's LibriSpeech-PC list, scored by the Seed-TTS protocol. F5-TTS and ZipVoice score it with other recognisers.
# Give --data a folder that holds the list and LibriSpeech's test-clean, and name your audio:
#   --system ours=/runs/ours
format: 1
name: librispeech-pc
protocol: seed-tts
utterances: librispeech_pc_test_clean_cross_sentence.lst
language: en
rows: 1127
known_list: librispeech-pc
systems:
  ours: outputs
licences:
  - covers: the list
    licence: MIT
    note: From SWivid/F5-TTS. It is scored here by the Seed-TTS protocol, and published figures do not compare.
  - {covers: prompts and references, licence: CC-BY-4.0, note: From LibriSpeech test-clean.}
