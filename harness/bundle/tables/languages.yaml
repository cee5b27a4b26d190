# The names that lists and manifests may give a language, and the scripts that it is written in.
ar: {names: [arabic, ara, arb], scripts: [arabic]}
cs: {names: [czech, ces, cze], scripts: [latin]}
de: {names: [german, deutsch, deu, ger], scripts: [latin]}
el: {names: [greek, ell, gre], scripts: [greek]}
en: {names: [english, eng], scripts: [latin]}
es: {names: [spanish, español, spa], scripts: [latin]}
fi: {names: [finnish, fin], scripts: [latin]}
fr: {names: [french, français, fra, fre], scripts: [latin]}
hi: {names: [hindi, hin], scripts: [devanagari]}
id: {names: [indonesian, ind], scripts: [latin]}
it: {names: [italian, italiano, ita], scripts: [latin]}
ja: {names: [japanese, 日本語, jpn], scripts: [han, kana]}
ko: {names: [korean, 한국어, kor], scripts: [hangul, han]}
nl: {names: [dutch, nld, dut], scripts: [latin]}
pl: {names: [polish, pol], scripts: [latin]}
pt: {names: [portuguese, português, por], scripts: [latin]}
ro: {names: [romanian, ron, rum], scripts: [latin]}
ru: {names: [russian, русский, rus], scripts: [cyrillic]}
th: {names: [thai, tha], scripts: [thai]}
tr: {names: [turkish, tur], scripts: [latin]}
uk: {names: [ukrainian, ukr], scripts: [cyrillic]}
vi: {names: [vietnamese, vie], scripts: [latin]}
yue: {names: [cantonese], scripts: [han]}
zh: {names: [chinese, mandarin, 中文, zho, chi, cmn], scripts: [han]}
