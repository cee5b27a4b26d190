# Add new metrics at the end. A bundle records `scale`, so a released one never changes.
# A setting's name in `total` or `columns` stands for its value. A `role` of `recogniser` or `aligner` is the language's.
# The networks that predict opinion scores from 1 to 5 do not clip their output, hence the margin in their `range`.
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
  tolerance: 0
  not_measured: >-
    WER measures what one recogniser hears, its own mistakes included. It says nothing of naturalness, prosody, emotion
    or timing.
sim:
  scale: {label: SIM, better: higher, largest: 1}
  role: speaker
  columns: [sim.against]
  settings: [sim.against, sim.channels]
  tolerance: 0.0001
  not_measured: >-
    SIM measures how alike one speaker model finds two recordings, room and microphone included. It says nothing of
    naturalness, prosody, emotion or timing.
dnsmos:
  scale: {label: DNSMOS, better: higher}
  role: dnsmos
  settings: [dnsmos.output, dnsmos.windows, dnsmos.resampler]
  range: [0.5, 5.5]
  not_measured: DNSMOS predicts ratings of noise suppression, not of synthesis or content. Silence scores 2.147.
wdtw:
  scale: {label: WDTW, decimals: 4, better: lower, total: wdtw.average, ratio: {terms: [cost], weight: duration}}
  role: aligner
  columns: [source, source_text]
  optional_files: [alignment, audio_alignment]
  settings: [wdtw.words, wdtw.aligner, wdtw.average]
  note: WDTW over kept words is not on the scale of the published 0.20 to 0.28, and an unchanged source wins it.
  tolerance: 0.000001  # Allowing for one frame of the aligner would let a forger gain more than systems differ by.
  range: [0, 1.0e+12]
  not_measured: >-
    WDTW compares word durations, as an aligner finds them. It says nothing of pauses, pitch or the joins, and a system
    that returns its source unchanged wins it. Its values here are not on the scale of the published 0.20 to 0.28.
mosnet:
  scale: {label: MOSNet, better: higher}
  role: mosnet
  settings: [mosnet.gates, mosnet.resampler]
  range: [0.5, 5.5]
  not_measured: MOSNet learnt from English voice conversion. It depends on level, and silence scores 2.98.
pitch_std:
  scale: {label: Pitch std, unit: Hz, details: pitch-std/1}
  optional_files: [reference]
  settings: [pitch.tracker, pitch.range, pitch.frames, pitch.moments]
  range: [0, 1000]
  not_measured: Pitch figures describe one tracker's contour. They do not say whether the intonation suits the text.
pitch_skew:
  scale: {label: Pitch skew, details: pitch-skew/1}
  optional_files: [reference]
  settings: [pitch.tracker, pitch.range, pitch.frames, pitch.moments]
  not_measured: Pitch figures describe one tracker's contour. They do not say whether the intonation suits the text.
pitch_kurtosis:
  scale: {label: Pitch kurtosis, details: pitch-kurtosis/1}
  optional_files: [reference]
  settings: [pitch.tracker, pitch.range, pitch.frames, pitch.moments]
  not_measured: Pitch figures describe one tracker's contour. They do not say whether the intonation suits the text.
pitch_dtw:
  scale: {label: Pitch DTW, unit: Hz, better: lower}
  columns: [reference]
  settings: [pitch.tracker, pitch.range, pitch.frames, pitch_dtw.distance]
  range: [0, 1000]
  not_measured: Pitch figures describe one tracker's contour. They do not say whether the intonation suits the text.
energy_mae:
  scale: {label: Energy MAE, better: lower}
  columns: [reference]
  optional_files: [alignment]
  settings: [energy_mae.frames, energy_mae.span]
  range: [0, 1.0e+12]
  not_measured: Energy MAE is in raw STFT units and depends on level. It means nothing if the durations differ.
utmos:
  scale: {label: UTMOS, better: higher}
  role: utmos
  range: [0.5, 5.5]
  not_measured: >-
    UTMOS predicts ratings of English synthesis from 2022 and before. It does not hear whether the words are right.
edit_miss:
  scale: {label: Edits missed, unit: "%", decimals: 1, better: lower, largest: 1, from_transcript: edit-misses/1}
  role: recogniser
  columns: [source_text]
  settings: [wer.decoding, wer.dither, wer.text_rules, edit_miss.measure]
  note: Edits missed is speech-harness's own measure, which no paper reports. An unchanged source scores up to 100.
  tolerance: 0
  not_measured: >-
    Edits missed is this tool's own measure, and no paper reports it. It counts only the words that an edit changed, as
    one recogniser hears them, and says nothing of the rest of the clip.
edit_accuracy:
  scale: {label: Accuracy, unit: "%", decimals: 2, better: higher, largest: 1, from_transcript: ming-accuracy/1}
  role: recogniser
  columns: [source_text, edit_kind]
  settings: [wer.decoding, wer.dither, wer.text_rules]
  tolerance: 0
  note: Accuracy looks for the edit at one position, so silence passes as a deletion. Read it with Edits missed.
  not_measured: >-
    Accuracy checks only the first change, at its position in the text. It says nothing of the rest of the clip.
no_edit_wer:
  scale:
    label: No-edit WER
    unit: "%"
    decimals: 2
    better: lower
    total: pooled/1
    ratio: {terms: [substitutions, deletions, insertions], weight: words}
    from_transcript: ming-no-edit-errors/1
  role: recogniser
  columns: [source_text, edit_kind]
  settings: [wer.decoding, wer.dither]
  tolerance: 0
  note: No-edit WER keeps punctuation on its word, so Whisper's final full stop adds about 11 points in English.
  not_measured: No-edit WER also counts the errors of an insertion or a substitution that was missed.
