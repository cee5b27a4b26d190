# The LEMAS benchmark (arXiv 2601.04233): 100 prompts by 100 texts, in ten languages.
# `speech-harness prepare lemas` draws a list of the paper's design; the paper's own draw is unpublished.
format: 1
name: lemas
protocol: lemas
utterances: test.jsonl
rows: 10000
systems:
  openaudio-s1-mini: outputs/openaudio-s1-mini
  lemas-tts: outputs/lemas-tts
  lemas-tts-prosody: outputs/lemas-tts-prosody
exclude:
  - system: openaudio-s1-mini
    language: vi
    metric: wer
    reason: The paper withholds this number, as it stayed abnormally high on repeated measurement
licences:
  - covers: prompts
    licence: CC-BY-4.0
    note: From LEMAS-Dataset. Its audio comes from other corpora, which have terms of their own.
claims:
  - {system: openaudio-s1-mini, language: de, metric: wer, value: "3.95", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: en, metric: wer, value: "4.98", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: es, metric: wer, value: "7.66", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: fr, metric: wer, value: "13.41", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: id, metric: wer, value: "32.77", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: it, metric: wer, value: "9.27", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: pt, metric: wer, value: "8.05", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: ru, metric: wer, value: "20.75", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: zh, metric: wer, value: "9.59", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: average, metric: wer, value: "12.27", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: de, metric: wer, value: "1.20", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: en, metric: wer, value: "2.21", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: es, metric: wer, value: "4.93", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: fr, metric: wer, value: "10.45", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: id, metric: wer, value: "7.05", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: it, metric: wer, value: "5.57", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: pt, metric: wer, value: "3.12", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: ru, metric: wer, value: "12.29", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: vi, metric: wer, value: "22.14", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: zh, metric: wer, value: "4.64", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: average, metric: wer, value: "8.06", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: de, metric: wer, value: "0.44", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: en, metric: wer, value: "1.07", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: es, metric: wer, value: "4.28", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: fr, metric: wer, value: "9.87", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: id, metric: wer, value: "6.38", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: it, metric: wer, value: "4.43", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: pt, metric: wer, value: "2.09", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: ru, metric: wer, value: "11.84", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: vi, metric: wer, value: "15.38", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: zh, metric: wer, value: "3.00", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: average, metric: wer, value: "6.39", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: de, metric: sim, value: "0.448", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: en, metric: sim, value: "0.451", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: es, metric: sim, value: "0.488", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: fr, metric: sim, value: "0.458", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: id, metric: sim, value: "0.518", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: it, metric: sim, value: "0.489", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: pt, metric: sim, value: "0.476", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: ru, metric: sim, value: "0.475", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: vi, metric: sim, value: "0.451", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: zh, metric: sim, value: "0.550", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: openaudio-s1-mini, language: average, metric: sim, value: "0.480", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: de, metric: sim, value: "0.533", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: en, metric: sim, value: "0.557", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: es, metric: sim, value: "0.560", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: fr, metric: sim, value: "0.517", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: id, metric: sim, value: "0.550", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: it, metric: sim, value: "0.544", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: pt, metric: sim, value: "0.555", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: ru, metric: sim, value: "0.545", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: vi, metric: sim, value: "0.541", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: zh, metric: sim, value: "0.570", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts, language: average, metric: sim, value: "0.547", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: de, metric: sim, value: "0.535", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: en, metric: sim, value: "0.556", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: es, metric: sim, value: "0.552", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: fr, metric: sim, value: "0.518", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: id, metric: sim, value: "0.534", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: it, metric: sim, value: "0.537", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: pt, metric: sim, value: "0.546", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: ru, metric: sim, value: "0.538", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: vi, metric: sim, value: "0.531", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: zh, metric: sim, value: "0.546", source: Table 4, not_comparable: The paper's list is unpublished}
  - {system: lemas-tts-prosody, language: average, metric: sim, value: "0.539", source: Table 4, not_comparable: The paper's list is unpublished}
