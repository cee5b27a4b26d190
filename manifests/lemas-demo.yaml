# The outputs that the LEMAS authors published: 20 clips for each of three systems.
# `speech-harness prepare lemas-demo` fetches them.
format: 1
name: LEMAS demo clips (a sample of 20 a system, not the paper's test set)
protocol: lemas
utterances: demo.jsonl
rows: 20
systems:
  openaudio-s1-mini: openaudio-s1-mini
  lemas-tts: lemas-tts
  lemas-tts-prosody: lemas-tts-prosody
checksums: lemas-demo.sha256
exclude:
  - system: openaudio-s1-mini
    language: vi
    metric: wer
    reason: The paper withholds this number, as it stayed abnormally high on repeated measurement
licences:
  - covers: all audio and texts
    licence: none stated
    note: From github.com/LEMAS-Project/LEMAS-Project at commit cdc27ee8. They are a showcase, and their scores do not estimate the paper's Table 4.
