# LEMAS speech editing (arXiv 2601.04233). `speech-harness prepare lemas-edit` builds the list from the
# authors' edit examples. To add a listening test, copy this file and name the listeners' files under `ratings:`.
format: 1
name: lemas-edit
protocol: lemas-edit
utterances: edits.jsonl
systems:
  lemas-tts: lemas-tts
  lemas-edit: lemas-edit
licences:
  - {covers: all audio and texts, licence: none stated, note: From github.com/LEMAS-Project/LEMAS-Project.}
