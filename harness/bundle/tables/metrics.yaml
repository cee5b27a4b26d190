# Add new metrics at the end. A bundle records `scale`, so a released one never changes.
# A setting's name in `total` or `columns` stands for its value. A `role` of `recogniser` or `aligner` is the language's.
wer:
  scale:
    label: WER
    unit: "%"
    better: lower
    total: wer.average
    ratio: {terms: [substitutions, deletions, insertions], weight: words}
    details: word-errors/1
    from_transcript: word-errors/1
  role: recogniser
  settings: [wer.decoding, wer.dither, wer.text_rules, wer.average]
sim:
  scale: {label: SIM, better: higher, largest: 1}
  role: speaker
  columns: [sim.against]
  settings: [sim.against, sim.channels]
dnsmos:
  scale: {label: DNSMOS, better: higher}
  role: dnsmos
  settings: [dnsmos.output, dnsmos.windows, dnsmos.resampler]
wdtw:
  scale: {label: WDTW, decimals: 4, better: lower, total: wdtw.average, ratio: {terms: [cost], weight: duration}}
  role: aligner
  columns: [source, source_text]
  optional_files: [alignment, audio_alignment]
  settings: [wdtw.words, wdtw.aligner, wdtw.average]
  note: WDTW over kept words is not on the scale of the published 0.20 to 0.28, and an unchanged source wins it.
mosnet:
  scale: {label: MOSNet, better: higher}
  role: mosnet
  settings: [mosnet.gates, mosnet.resampler]
pitch_std:
  scale: {label: Pitch std, unit: Hz, details: pitch-std/1}
  optional_files: [reference]
  settings: [pitch.tracker, pitch.range, pitch.frames, pitch.moments]
pitch_skew:
  scale: {label: Pitch skew, details: pitch-skew/1}
  optional_files: [reference]
  settings: [pitch.tracker, pitch.range, pitch.frames, pitch.moments]
pitch_kurtosis:
  scale: {label: Pitch kurtosis, details: pitch-kurtosis/1}
  optional_files: [reference]
  settings: [pitch.tracker, pitch.range, pitch.frames, pitch.moments]
pitch_dtw:
  scale: {label: Pitch DTW, unit: Hz, better: lower}
  columns: [reference]
  settings: [pitch.tracker, pitch.range, pitch.frames, pitch_dtw.distance]
energy_mae:
  scale: {label: Energy MAE, better: lower}
  columns: [reference]
  optional_files: [alignment]
  settings: [energy_mae.frames, energy_mae.span]
utmos:
  scale: {label: UTMOS, better: higher}
  role: utmos
edit_miss:
  scale: {label: Edits missed, unit: "%", decimals: 1, better: lower, largest: 1, from_transcript: edit-misses/1}
  role: recogniser
  columns: [source_text]
  settings: [wer.decoding, wer.dither, wer.text_rules, edit_miss.measure]
  note: Edits missed is speech-harness's own measure, which no paper reports. An unchanged source scores up to 100.
