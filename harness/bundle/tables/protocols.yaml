# A released revision never changes. A run takes the last revision of its protocol.
# `models` and `settings` hold what differs from roles.yaml and from each setting's first value.
# `published` names the settings and roles that the protocol's authors define; the rest are our choices.
seed-tts/1:
  metrics: [wer, sim]
  languages:
    en: &english {recogniser: asr, unit: word, text_rules: seed-tts/1, aligner: aligner}
    zh: &chinese {recogniser: asr-zh, unit: character, text_rules: seed-tts/1, simplified: true}
  settings: {list.accents: as-written}
  published: &as-seed-tts
    [asr, asr-zh, speaker, list.accents, wer.decoding, wer.text_rules, wer.average, sim.against, sim.channels]
  licence: none stated
  origin: Defined by BytedanceSpeech/seed-tts-eval at commit 752f4297 (arXiv 2406.02430). Its code is not used.

lemas/1: &lemas-1
  metrics: [wer, sim]
  languages:
    de: &words {recogniser: asr, unit: word, text_rules: seed-tts/1}
    en: *english
    es: *words
    fr: *words
    id: *words
    it: *words
    pt: *words
    ru: *words
    vi: *words
    zh: *chinese
  models: {asr-zh: paraformer-zh}
  published: [asr, asr-zh, sim.against]
  licence: no scoring code published
  origin: Described in arXiv 2601.04233, which follows seed-tts-eval (no licence stated). Their code is not used.

lemas/2: &lemas-2
  <<: *lemas-1
  languages:
    de: &bare-words {recogniser: asr, unit: word, text_rules: unicode-punctuation/1}
    en: *english
    es: *bare-words
    fr: *bare-words
    id: *bare-words
    it: *bare-words
    pt: *bare-words
    ru: *bare-words
    vi: *bare-words
    zh: *chinese
  settings: {wer.text_rules: unicode-punctuation/1}

lemas-edit/1:
  <<: *lemas-1
  settings: {sim.against: source}
  published: []  # The paper reports only the listening test for editing.
  licence: CC-BY-NC-4.0
  origin: &lemas-edit-origin >-
    The A/B test is described in arXiv 2601.04233 and LEMAS-Project/LEMAS-Edit. None of its code is used.

lemas-edit/2:
  <<: *lemas-2
  metrics: [wer, sim, edit_miss]
  settings: {sim.against: source, wer.text_rules: unicode-punctuation/1}
  published: []
  licence: CC-BY-NC-4.0
  origin: *lemas-edit-origin

librispeech-edit/1:
  metrics: [wer, sim, dnsmos, wdtw, edit_miss]
  languages:
    en: {recogniser: asr, unit: word, text_rules: whisper-english/1, aligner: aligner}
  models: {speaker: wavlm-base-plus-sv}
  settings:
    wer.decoding: openai-transcribe
    wer.text_rules: whisper-english/1
    wer.average: pooled/1
    sim.against: source
  published: [asr, dnsmos, sim.against]
  licence: no code or list published
  origin: Described in arXiv 2604.16056, version 1. Its sources are from LibriSpeech (CC BY 4.0).

libris2s/1:
  metrics: [mosnet, pitch_std, pitch_skew, pitch_kurtosis, pitch_dtw, energy_mae]
  languages: {de: *words, en: *english}
  published: [mosnet]
  licence: no scoring code published
  origin: Described in arXiv 2204.10593. The corpus's alignments are CC BY-NC-SA 4.0.

minimax/1:
  metrics: [wer, sim]
  languages:
    ar: *words
    cs: *words
    de: *words
    el: *words
    en: *english
    es: *words
    fi: *words
    fr: *words
    hi: *words
    id: *words
    it: *words
    ja: &characters {recogniser: asr, unit: character, text_rules: seed-tts/1}
    ko: *characters
    nl: *words
    pl: *words
    pt: *words
    ro: *words
    ru: *words
    th: *characters
    tr: *words
    uk: *words
    vi: *words
    yue: *characters
    zh: *chinese
  settings: {list.accents: as-written, sim.channels: first}
  published: *as-seed-tts
  licence: Apache-2.0
  origin: >-
    MiniMax publishes no scorer, so this follows OpenBMB/UltraEval-Audio at commit 9b69da6, whose code is not used.
    Chinese is resampled as in seed-tts-eval, where UltraEval-Audio calls ffmpeg.

cv3/1:
  metrics: [wer, sim, dnsmos]
  languages:
    {de: *words, en: *english, es: *words, fr: *words, it: *words, ja: *characters, ko: *characters, ru: *words,
     zh: *chinese}
  models: {speaker: eres2net}
  settings: {list.accents: as-written, wer.decoding: openai-transcribe, sim.channels: first}
  published:
    [asr, asr-zh, speaker, dnsmos, list.accents, wer.text_rules, wer.average, sim.against, sim.channels, dnsmos.output,
     dnsmos.windows]
  licence: not established
  origin: >-
    Defined by FunAudioLLM/CV3-Eval at commit f3b7ed5, whose code is not used. It decodes in fp16 and samples with no
    seed; fp32 and a seed from each clip are our choice.
