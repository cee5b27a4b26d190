# LibriSpeech-Edit (arXiv 2604.16056, version 1). Its 2,000 items are unpublished, so bring a list with
# the columns id, text, source and source_text, and optionally alignment.
format: 1
name: librispeech-edit
protocol: librispeech-edit
utterances: test.jsonl
language: en
systems:
  ours: outputs/ours
licences:
  - {covers: source audio, licence: CC-BY-4.0, note: From LibriSpeech test-clean.}
claims:
  - {system: ssr-speech, language: en, metric: wer, value: "3.57", source: Table 2 (as quoted by others), not_comparable: The list and the text rules are unpublished}
  - {system: step-audio-editx, language: en, metric: wer, value: "9.58", source: Table 2 (as quoted by others), not_comparable: The list and the text rules are unpublished}
  - {system: indextts-2, language: en, metric: wer, value: "2.43", source: Table 2 (as quoted by others), not_comparable: The list and the text rules are unpublished}
  - {system: ast, language: en, metric: wer, value: "2.91", source: Table 2 (as quoted by others), not_comparable: The list and the text rules are unpublished}
  - {system: ssr-speech, language: en, metric: dnsmos, value: "3.810", source: Table 2 (as quoted by others), not_comparable: The list is unpublished}
  - {system: step-audio-editx, language: en, metric: dnsmos, value: "3.750", source: Table 2 (as quoted by others), not_comparable: The list is unpublished}
  - {system: indextts-2, language: en, metric: dnsmos, value: "3.841", source: Table 2 (as quoted by others), not_comparable: The list is unpublished}
  - {system: ast, language: en, metric: dnsmos, value: "3.792", source: Table 2 (as quoted by others), not_comparable: The list is unpublished}
  - {system: ssr-speech, language: en, metric: sim, value: "0.975", source: Table 2 (as quoted by others), not_comparable: The list and the speaker checkpoint are unpublished}
  - {system: step-audio-editx, language: en, metric: sim, value: "0.960", source: Table 2 (as quoted by others), not_comparable: The list and the speaker checkpoint are unpublished}
  - {system: indextts-2, language: en, metric: sim, value: "0.971", source: Table 2 (as quoted by others), not_comparable: The list and the speaker checkpoint are unpublished}
  - {system: ast, language: en, metric: sim, value: "0.986", source: Table 2 (as quoted by others), not_comparable: The list and the speaker checkpoint are unpublished}
  - {system: ssr-speech, language: en, metric: wdtw, value: "0.2296", source: Table 2 (as quoted by others), not_comparable: The list and the definition are unpublished}
  - {system: step-audio-editx, language: en, metric: wdtw, value: "0.2038", source: Table 2 (as quoted by others), not_comparable: The list and the definition are unpublished}
  - {system: indextts-2, language: en, metric: wdtw, value: "0.2768", source: Table 2 (as quoted by others), not_comparable: The list and the definition are unpublished}
  - {system: ast, language: en, metric: wdtw, value: "0.2025", source: Table 2 (as quoted by others), not_comparable: The list and the definition are unpublished}
