# The synthesis measures of LibriS2S (arXiv 2204.10593). Its split is unpublished, so bring a list with
# the columns id, text, reference and alignment (the reference's MFA TextGrid).
format: 1
name: libris2s
protocol: libris2s
utterances: test.jsonl
language: de
systems:
  ours: outputs/ours
licences:
  - {covers: reference audio and alignments, licence: CC-BY-NC-SA-4.0, note: From PedroDKE/LibriS2S.}
