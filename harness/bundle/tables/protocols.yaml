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

ming-edit/1:
  metrics: [wer, sim, edit_miss, edit_accuracy, no_edit_wer]
  languages: {en: *english, zh: *chinese}
  settings: {list.accents: as-written, sim.against: source}
  published: *as-seed-tts
  licence: none stated
  origin: >-
    Defined by inclusionAI/Ming-Freeform-Audio-Edit at commit a5329ea, whose code is not used. Its lists and audio are
    Apache-2.0.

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

general/1:
  metrics: [wer, sim]
  settings: {wer.decoding: greedy-or-transcribe, wer.text_rules: general/1}
  published: []
  is_benchmark: false
  licence: Apache-2.0
  origin: This tool's own protocol, for languages that no benchmark covers.
  languages: {
    en: {recogniser: asr, unit: word, text_rules: general/1, aligner: aligner},
    ru: {recogniser: asr, unit: word, text_rules: general-russian/1},
    sr: {recogniser: asr, unit: word, text_rules: general-serbian/1},
    bo: &by-character {recogniser: asr, unit: character, text_rules: general/1},
    dz: *by-character, ii: *by-character, ja: *by-character, km: *by-character, lo: *by-character, my: *by-character,
    shn: *by-character, th: *by-character,
    hak: &han {recogniser: asr, unit: character, text_rules: general-simplified/1, simplified: true},
    nan: *han, wuu: *han, yue: *han, zh: *han,
    ar: &arabic {recogniser: asr, unit: word, text_rules: general-arabic/1},
    ary: *arabic, arz: *arabic,
    fa: &persian {recogniser: asr, unit: word, text_rules: general-persian/1},
    ur: *persian,
    az: &turkic {recogniser: asr, unit: word, text_rules: general-turkic/1},
    tr: *turkic,
    aa: &by-word {recogniser: asr, unit: word, text_rules: general/1},
    ab: *by-word, af: *by-word, ak: *by-word, am: *by-word, an: *by-word, as: *by-word, ast: *by-word, av: *by-word,
    awa: *by-word, ay: *by-word, ba: *by-word, bal: *by-word, ban: *by-word, bas: *by-word, be: *by-word,
    bem: *by-word, bg: *by-word, bho: *by-word, bi: *by-word, bm: *by-word, bn: *by-word, br: *by-word, brx: *by-word,
    bs: *by-word, bug: *by-word, ca: *by-word, ce: *by-word, ceb: *by-word, ch: *by-word, chr: *by-word,
    ckb: *by-word, cnh: *by-word, co: *by-word, cr: *by-word, cs: *by-word, cv: *by-word, cy: *by-word, da: *by-word,
    de: *by-word, doi: *by-word, dv: *by-word, dyu: *by-word, ee: *by-word, el: *by-word, eo: *by-word, es: *by-word,
    et: *by-word, eu: *by-word, ff: *by-word, fi: *by-word, fj: *by-word, fo: *by-word, fon: *by-word, fr: *by-word,
    fy: *by-word, ga: *by-word, gd: *by-word, gl: *by-word, gn: *by-word, gsw: *by-word, gu: *by-word, gv: *by-word,
    ha: *by-word, haw: *by-word, he: *by-word, hi: *by-word, hil: *by-word, hne: *by-word, ho: *by-word, hr: *by-word,
    hsb: *by-word, ht: *by-word, hu: *by-word, hy: *by-word, hz: *by-word, ia: *by-word, id: *by-word, ie: *by-word,
    ig: *by-word, ik: *by-word, ilo: *by-word, io: *by-word, is: *by-word, it: *by-word, iu: *by-word, jv: *by-word,
    ka: *by-word, kab: *by-word, kam: *by-word, kea: *by-word, kg: *by-word, ki: *by-word, kj: *by-word, kk: *by-word,
    kl: *by-word, kn: *by-word, ko: *by-word, kok: *by-word, kr: *by-word, ks: *by-word, ku: *by-word, kv: *by-word,
    kw: *by-word, ky: *by-word, la: *by-word, lb: *by-word, lg: *by-word, li: *by-word, ln: *by-word, lt: *by-word,
    ltg: *by-word, lu: *by-word, luo: *by-word, lv: *by-word, mad: *by-word, mag: *by-word, mai: *by-word,
    mdf: *by-word, mg: *by-word, mh: *by-word, mhr: *by-word, mi: *by-word, min: *by-word, mis: *by-word,
    mk: *by-word, ml: *by-word, mn: *by-word, mni: *by-word, mos: *by-word, mr: *by-word, mrj: *by-word, ms: *by-word,
    mt: *by-word, myv: *by-word, na: *by-word, nd: *by-word, ne: *by-word, ng: *by-word, nl: *by-word, nn: *by-word,
    "no": *by-word, nr: *by-word, nso: *by-word, nv: *by-word, ny: *by-word, oc: *by-word, oj: *by-word, om: *by-word,
    or: *by-word, os: *by-word, pa: *by-word, pap: *by-word, pcm: *by-word, pl: *by-word, ps: *by-word, pt: *by-word,
    qu: *by-word, rm: *by-word, rn: *by-word, ro: *by-word, rw: *by-word, sa: *by-word, sah: *by-word, sat: *by-word,
    sc: *by-word, scn: *by-word, sd: *by-word, se: *by-word, sg: *by-word, si: *by-word, sk: *by-word, skr: *by-word,
    sl: *by-word, sm: *by-word, sn: *by-word, so: *by-word, sq: *by-word, ss: *by-word, st: *by-word, su: *by-word,
    sv: *by-word, sw: *by-word, ta: *by-word, te: *by-word, tg: *by-word, ti: *by-word, tig: *by-word, tk: *by-word,
    tl: *by-word, tn: *by-word, to: *by-word, tpi: *by-word, ts: *by-word, tt: *by-word, tw: *by-word, ty: *by-word,
    ug: *by-word, uk: *by-word, umb: *by-word, uz: *by-word, ve: *by-word, vi: *by-word, vo: *by-word, wa: *by-word,
    war: *by-word, wo: *by-word, xh: *by-word, yi: *by-word, yo: *by-word, za: *by-word, zgh: *by-word, zu: *by-word,
  }
