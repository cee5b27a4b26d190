# What the report says that each metric does not measure.
wer: >-
  WER measures what one recogniser hears, its own mistakes included. It says nothing of naturalness, prosody, emotion
  or timing.
sim: >-
  SIM measures how alike one speaker model finds two recordings, room and microphone included. It says nothing of
  naturalness, prosody, emotion or timing.
dnsmos: DNSMOS predicts ratings of noise suppression, not of synthesis or content. Silence scores 2.147.
wdtw: >-
  WDTW compares word durations, as an aligner finds them. It says nothing of pauses, pitch or the joins, and a system
  that returns its source unchanged wins it. Its values here are not on the scale of the published 0.20 to 0.28.
mosnet: MOSNet learnt from English voice conversion. It depends on level, and silence scores 2.98.
pitch_std: &pitch Pitch figures describe one tracker's contour. They do not say whether the intonation suits the text.
pitch_skew: *pitch
pitch_kurtosis: *pitch
pitch_dtw: *pitch
energy_mae: Energy MAE is in raw STFT units and depends on level. It means nothing if the durations differ.
utmos: UTMOS predicts ratings of English synthesis from 2022 and before. It does not hear whether the words are right.
edit_miss: >-
  Edits missed is this tool's own measure, and no paper reports it. It counts only the words that an edit changed, as
  one recogniser hears them, and says nothing of the rest of the clip.
preference: >-
  Preference (0 to 100; 50 is none) is what these listeners said of these clips' naturalness. Nothing in a bundle can
  show who listened, or how carefully.
