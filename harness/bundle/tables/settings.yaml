# Choices that shape a number. A bundle that does not record a setting was made with its first value, so that value
# never changes: a new default is a new revision of a protocol. A value with a slash is a rule and its revision.
list.accents:
  values: [composed, as-written]
  about: Whether texts are put in Unicode form NFC when they are read
list.average:
  values: [mean-of-languages]
  about: Rows are grouped by the text's language; each weighs the same
wer.decoding:
  values: [greedy-30s, openai-transcribe, greedy-or-transcribe]
  about: >-
    Greedy decoding of the first 30 s, or openai-whisper's defaults in fp32, with a fallback seeded by the clip and
    soxr in place of ffmpeg; or the first for a clip of up to 30 s, and the second for a longer one. The language is
    always that of the text
wer.dither:
  values: [seeded-by-clip]
  about: Where a Paraformer adds noise to its input, the noise is seeded from the clip's samples
wer.text_rules:
  values: [seed-tts/1, whisper-english/1, unicode-punctuation/1, f5-tts/1, omnivoice/1, general/1]
  only_for: {whisper-english/1: [en]}
  by_language:
    omnivoice/1:
      zh: &simplified {text_rules: omnivoice-simplified/1}
      yue: *simplified
      ko: &spaced {text_rules: omnivoice-spaced/1, unit: character}
      ar: *spaced
      el: *spaced
      hi: *spaced
      vi: *spaced
      th: {text_rules: omnivoice-thai/1}
    general/1:
      ar: {text_rules: general-arabic/1}
      ru: {text_rules: general-russian/1}
      tr: {text_rules: general-turkic/1}
      yue: {text_rules: general-simplified/1}
      zh: {text_rules: general-simplified/1}
  about: How text and transcript are normalised
wer.average:
  values: [mean/1, pooled/1]
  about: The mean of the rows' rates, or all errors over all words
sim.against:
  values: [prompt, source, reference]
  about: The list column whose voice is to be matched
sim.channels:
  values: [first-of-prompt, first]
  about: Of several channels, the first of a prompt and the mean of any other file; or always the first
dnsmos.output:
  values: [p808]
  about: The P.808 model, of the four scores that DNSMOS gives
dnsmos.windows:
  values: [as-the-script]
  about: Windows that Microsoft's script skips by rounding are skipped
dnsmos.resampler:
  values: [soxr-hq]
  about: As current librosa resamples
wdtw.words:
  values: [preserved, all]
  about: Only the words that the edit kept, or every word
wdtw.aligner:
  values: [ctc, textgrids-or-ctc]
  about: The built-in aligner, or the author's TextGrids where both clips have one
wdtw.average:
  values: [pooled/1]
  about: All rows' costs over both sides' summed durations
mosnet.gates:
  values: [logistic]
  about: As the authors' script builds the LSTM; their file names hard sigmoids
mosnet.resampler:
  values: [soxr-hq]
  about: As current librosa resamples
pitch.tracker:
  values: [dio-stonemask]
  about: WORLD at 22,050 Hz with a hop of 256
pitch.range:
  values: [71-800-hz]
  about: The lowest and the highest pitch that the tracker can find
pitch.frames:
  values: [voiced-hz]
  about: Voiced frames only, in Hz, with no interpolation
pitch.moments:
  values: [population-by-clip]
  about: Population moments and excess kurtosis, averaged over clips
pitch_dtw.distance:
  values: [symmetric2-normalised]
  about: dtw-python's default, over the two lengths' sum
energy_mae.frames:
  values: [stft-l2-raw]
  about: The L2 norm of STFT frames of 1024, hop 256, at 22,050 Hz
energy_mae.span:
  values: [spoken-phones]
  about: The reference's first phone to its last, or the whole clip
edit_miss.measure:
  values: [speech-harness]
  about: The measure is this tool's own
