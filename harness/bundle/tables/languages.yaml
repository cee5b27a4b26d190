# The names that lists and manifests may give a language, and the scripts that it is written in.
ar: {names: [arabic, ara, arb], scripts: [arabic]}
cs: {names: [czech, ces, cze], scripts: [latin]}
de: {names: [german, deutsch, deu, ger], scripts: [latin]}
el: {names: [greek, ell, gre], scripts: [greek]}
en: {names: [english, eng], scripts: [latin]}
es: {names: [spanish, español, spa, latin american spanish], scripts: [latin]}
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

# These came with the protocol `general`.
aa: {names: [afar, aar], scripts: [latin]}
ab: {names: [abkhaz, abk], scripts: [cyrillic]}
af: {names: [afrikaans, afr], scripts: [latin]}
ak: {names: [akan, aka], scripts: [latin]}
am: {names: [amharic, amh], scripts: [ethiopic]}
an: {names: [aragonese, arg], scripts: [latin]}
ary: {names: [moroccan arabic], scripts: [arabic]}
arz: {names: [egyptian arabic], scripts: [arabic]}
as: {names: [assamese, asm], scripts: [bengali]}
ast: {names: [asturian], scripts: [latin]}
av: {names: [avar, ava], scripts: [cyrillic]}
awa: {names: [awadhi], scripts: [devanagari]}
ay: {names: [aymara, aym], scripts: [latin]}
az: {names: [azerbaijani, aze, azj], scripts: [latin, arabic]}
ba: {names: [bashkir, bak], scripts: [cyrillic]}
bal: {names: [balochi], scripts: [arabic]}
ban: {names: [balinese], scripts: [latin]}
bas: {names: [basaa], scripts: [latin]}
be: {names: [belarusian, bel], scripts: [cyrillic]}
bem: {names: [bemba], scripts: [latin]}
bg: {names: [bulgarian, bul], scripts: [cyrillic]}
bho: {names: [bhojpuri], scripts: [devanagari]}
bi: {names: [bislama, bis], scripts: [latin]}
bm: {names: [bambara, bam], scripts: [latin, nko]}
bn: {names: [bengali, bangla, ben], scripts: [bengali]}
bo: {names: [tibetan, bod, tib], scripts: [tibetan]}
br: {names: [breton, bre], scripts: [latin]}
brx: {names: [bodo], scripts: [devanagari]}
bs: {names: [bosnian, bos], scripts: [latin, cyrillic]}
bug: {names: [buginese], scripts: [latin]}
ca: {names: [catalan, valencian, cat], scripts: [latin]}
ce: {names: [chechen, che], scripts: [cyrillic]}
ceb: {names: [cebuano], scripts: [latin]}
ch: {names: [chamorro, cha], scripts: [latin]}
chr: {names: [cherokee], scripts: [cherokee]}
ckb: {names: [sorani, central kurdish], scripts: [arabic]}
cnh: {names: [hakha chin], scripts: [latin]}
co: {names: [corsican, cos], scripts: [latin]}
cr: {names: [cree, cre], scripts: [syllabics, latin]}
cv: {names: [chuvash, chv], scripts: [cyrillic]}
cy: {names: [welsh, cym, wel], scripts: [latin]}
da: {names: [danish, dan], scripts: [latin]}
doi: {names: [dogri], scripts: [devanagari]}
dv: {names: [dhivehi, divehi, div], scripts: [thaana]}
dyu: {names: [dyula], scripts: [latin]}
dz: {names: [dzongkha, dzo], scripts: [tibetan]}
ee: {names: [ewe], scripts: [latin]}
eo: {names: [esperanto, epo], scripts: [latin]}
et: {names: [estonian, est, ekk], scripts: [latin]}
eu: {names: [basque, eus, baq], scripts: [latin]}
fa: {names: [persian, farsi, fas, per, pes], scripts: [arabic]}
ff: {names: [fula, fulah, ful, fuv], scripts: [latin]}
fj: {names: [fijian, fij], scripts: [latin]}
fo: {names: [faroese, fao], scripts: [latin]}
fon: {names: [fon], scripts: [latin]}
fy: {names: [frisian, western frisian, fry], scripts: [latin]}
ga: {names: [irish, gle], scripts: [latin]}
gd: {names: [scottish gaelic, gla], scripts: [latin]}
gl: {names: [galician, glg], scripts: [latin]}
gn: {names: [guarani, grn], scripts: [latin]}
gsw: {names: [swiss german], scripts: [latin]}
gu: {names: [gujarati, guj], scripts: [gujarati]}
gv: {names: [manx, glv], scripts: [latin]}
ha: {names: [hausa, hau], scripts: [latin, arabic]}
hak: {names: [hakka], scripts: [han]}
haw: {names: [hawaiian], scripts: [latin]}
he: {names: [hebrew, heb, iw], scripts: [hebrew]}
hil: {names: [hiligaynon], scripts: [latin]}
hne: {names: [chhattisgarhi], scripts: [devanagari]}
ho: {names: [hiri motu, hmo], scripts: [latin]}
hr: {names: [croatian, hrv], scripts: [latin]}
hsb: {names: [upper sorbian], scripts: [latin]}
ht: {names: [haitian creole, haitian, hat], scripts: [latin]}
hu: {names: [hungarian, hun], scripts: [latin]}
hy: {names: [armenian, hye, arm], scripts: [armenian]}
hz: {names: [herero, her], scripts: [latin]}
ia: {names: [interlingua, ina], scripts: [latin]}
ie: {names: [interlingue, ile], scripts: [latin]}
ig: {names: [igbo, ibo], scripts: [latin]}
ii: {names: [nuosu, iii], scripts: [yi]}
ik: {names: [inupiaq, ipk], scripts: [latin]}
ilo: {names: [ilocano], scripts: [latin]}
io: {names: [ido], scripts: [latin]}
is: {names: [icelandic, isl, ice], scripts: [latin]}
iu: {names: [inuktitut, iku], scripts: [syllabics, latin]}
jv: {names: [javanese, jav, jw], scripts: [latin]}
ka: {names: [georgian, kat, geo], scripts: [georgian]}
kab: {names: [kabyle], scripts: [latin]}
kam: {names: [kamba], scripts: [latin]}
kea: {names: [kabuverdianu], scripts: [latin]}
kg: {names: [kongo, kon], scripts: [latin]}
ki: {names: [kikuyu, kik], scripts: [latin]}
kj: {names: [kuanyama, kua], scripts: [latin]}
kk: {names: [kazakh, kaz], scripts: [cyrillic, latin]}
kl: {names: [greenlandic, kal], scripts: [latin]}
km: {names: [khmer, khm], scripts: [khmer]}
kn: {names: [kannada, kan], scripts: [kannada]}
kok: {names: [konkani, gom], scripts: [devanagari, latin, kannada]}
kr: {names: [kanuri, kau, knc], scripts: [latin]}
ks: {names: [kashmiri, kas], scripts: [arabic, devanagari]}
ku: {names: [kurdish, kurmanji, kur, kmr], scripts: [latin, arabic]}
kv: {names: [komi, kom], scripts: [cyrillic]}
kw: {names: [cornish, cor], scripts: [latin]}
ky: {names: [kyrgyz, kir], scripts: [cyrillic]}
la: {names: [latin, lat], scripts: [latin]}
lb: {names: [luxembourgish, ltz], scripts: [latin]}
lg: {names: [ganda, luganda, lug], scripts: [latin]}
li: {names: [limburgish, lim], scripts: [latin]}
ln: {names: [lingala, lin], scripts: [latin]}
lo: {names: [lao], scripts: [lao]}
lt: {names: [lithuanian, lit], scripts: [latin]}
ltg: {names: [latgalian], scripts: [latin]}
lu: {names: [luba katanga, lub], scripts: [latin]}
luo: {names: [luo, dholuo], scripts: [latin]}
lv: {names: [latvian, lav, lvs], scripts: [latin]}
mad: {names: [madurese], scripts: [latin]}
mag: {names: [magahi], scripts: [devanagari]}
mai: {names: [maithili], scripts: [devanagari]}
mdf: {names: [moksha], scripts: [cyrillic]}
mg: {names: [malagasy, mlg, plt], scripts: [latin]}
mh: {names: [marshallese, mah], scripts: [latin]}
mhr: {names: [meadow mari], scripts: [cyrillic]}
mi: {names: [maori, mri, mao], scripts: [latin]}
min: {names: [minangkabau], scripts: [latin]}
mk: {names: [macedonian, mkd, mac], scripts: [cyrillic]}
ml: {names: [malayalam, mal], scripts: [malayalam]}
mn: {names: [mongolian, mon, khk], scripts: [cyrillic, mongolian]}
mni: {names: [manipuri, meitei], scripts: [bengali, meetei]}
mos: {names: [mossi], scripts: [latin]}
mr: {names: [marathi, mar], scripts: [devanagari]}
mrj: {names: [hill mari], scripts: [cyrillic]}
ms: {names: [malay, msa, may, zsm, zlm], scripts: [latin]}
mt: {names: [maltese, mlt], scripts: [latin]}
my: {names: [burmese, myanmar, mya, bur], scripts: [myanmar]}
myv: {names: [erzya], scripts: [cyrillic]}
na: {names: [nauruan, nau], scripts: [latin]}
nan: {names: [hokkien, min nan], scripts: [han]}
nd: {names: [north ndebele, nde], scripts: [latin]}
ne: {names: [nepali, नेपाली, nep, npi], scripts: [devanagari]}
ng: {names: [ndonga, ndo], scripts: [latin]}
nn: {names: [nynorsk, norwegian nynorsk, nno], scripts: [latin]}
"no": {names: [norwegian, nor, nob, nb], scripts: [latin]}
nr: {names: [south ndebele, nbl], scripts: [latin]}
nso: {names: [northern sotho, sepedi], scripts: [latin]}
nv: {names: [navajo, nav], scripts: [latin]}
ny: {names: [chichewa, nyanja, nya], scripts: [latin]}
oc: {names: [occitan, oci], scripts: [latin]}
oj: {names: [ojibwe, oji], scripts: [latin, syllabics]}
om: {names: [oromo, orm, gaz], scripts: [latin]}
or: {names: [odia, oriya, ori, ory], scripts: [oriya]}
os: {names: [ossetian, oss], scripts: [cyrillic]}
pa: {names: [punjabi, panjabi, pan], scripts: [gurmukhi, arabic]}
pap: {names: [papiamento], scripts: [latin]}
pcm: {names: [nigerian pidgin], scripts: [latin]}
ps: {names: [pashto, pus, pbt], scripts: [arabic]}
qu: {names: [quechua, que, quy], scripts: [latin]}
rm: {names: [romansh, roh], scripts: [latin]}
rn: {names: [kirundi, run], scripts: [latin]}
rw: {names: [kinyarwanda, kin], scripts: [latin]}
sa: {names: [sanskrit, san], scripts: [devanagari]}
sah: {names: [sakha, yakut], scripts: [cyrillic]}
sat: {names: [santali], scripts: [olchiki]}
sc: {names: [sardinian, srd], scripts: [latin]}
scn: {names: [sicilian], scripts: [latin]}
sd: {names: [sindhi, snd], scripts: [arabic, devanagari]}
se: {names: [northern sami, sme], scripts: [latin]}
sg: {names: [sango, sag], scripts: [latin]}
shn: {names: [shan], scripts: [myanmar]}
si: {names: [sinhala, sinhalese, sin], scripts: [sinhala]}
sk: {names: [slovak, slk, slo], scripts: [latin]}
skr: {names: [saraiki], scripts: [arabic]}
sl: {names: [slovenian, slovene, slv], scripts: [latin]}
sm: {names: [samoan, smo], scripts: [latin]}
sn: {names: [shona, sna], scripts: [latin]}
so: {names: [somali, som], scripts: [latin]}
sq: {names: [albanian, sqi, alb, als], scripts: [latin]}
sr: {names: [serbian, srp], scripts: [cyrillic, latin]}
ss: {names: [swati, ssw], scripts: [latin]}
st: {names: [sesotho, southern sotho, sot], scripts: [latin]}
su: {names: [sundanese, sun], scripts: [latin]}
sv: {names: [swedish, swe], scripts: [latin]}
sw: {names: [swahili, swa, swh], scripts: [latin]}
ta: {names: [tamil, tam], scripts: [tamil]}
te: {names: [telugu, tel], scripts: [telugu]}
tg: {names: [tajik, tgk], scripts: [cyrillic]}
ti: {names: [tigrinya, tir], scripts: [ethiopic]}
tig: {names: [tigre], scripts: [ethiopic]}
tk: {names: [turkmen, tuk], scripts: [latin, cyrillic]}
tl: {names: [tagalog, filipino, tgl, fil], scripts: [latin]}
tn: {names: [tswana, setswana, tsn], scripts: [latin]}
to: {names: [tongan, ton], scripts: [latin]}
tpi: {names: [tok pisin], scripts: [latin]}
ts: {names: [tsonga, tso], scripts: [latin]}
tt: {names: [tatar, tat], scripts: [cyrillic, latin]}
tw: {names: [twi], scripts: [latin]}
ty: {names: [tahitian, tah], scripts: [latin]}
ug: {names: [uyghur, uig], scripts: [arabic]}
umb: {names: [umbundu], scripts: [latin]}
ur: {names: [urdu, urd], scripts: [arabic]}
uz: {names: [uzbek, uzb, uzn], scripts: [latin, cyrillic]}
ve: {names: [venda, ven], scripts: [latin]}
vo: {names: [volapük, vol], scripts: [latin]}
wa: {names: [walloon, wln], scripts: [latin]}
war: {names: [waray], scripts: [latin]}
wo: {names: [wolof, wol], scripts: [latin]}
wuu: {names: [wu chinese, shanghainese], scripts: [han]}
xh: {names: [xhosa, xho], scripts: [latin]}
yi: {names: [yiddish, yid, ydd], scripts: [hebrew]}
yo: {names: [yoruba, yor], scripts: [latin]}
za: {names: [zhuang, zha], scripts: [latin]}
zgh: {names: [tamazight], scripts: [tifinagh]}
zu: {names: [zulu, zul], scripts: [latin]}
mis: {names: [other], scripts: []}  # ISO 639's code for a language that is not listed.
