# A flag never changes a score. `since` is the scoring revision that brought it in.
# One that is `of_file` ends in the kind of file that it is about, as silent-prompt does.
cut-at-30s: {since: 1, meaning: "the recogniser heard only the first 30 s, as in the reference"}
sampled-fallback: {since: 1, meaning: "Whisper fell back to sampling, seeded by the clip"}
hyphen-joins-words: {since: 1, meaning: "a hyphen was deleted, which joins two words into one"}
curly-apostrophe: {since: 1, meaning: "a curly apostrophe is deleted, while a straight one stays"}
digits: {since: 1, meaning: digits are not matched with spelled-out numbers}
decomposed-accents: {since: 1, meaning: "accents in the text are separate characters, and match no composed letter"}
invisible-characters:
  since: 1
  meaning: the text has a no-break space, a tab or the like, which does not separate words
mark-survives: {since: 2, meaning: "a mark or symbol outlives the text rules, and counts as a word or part of one"}
mark-joins-words: {since: 2, meaning: "a mark with no space beside it was deleted, which joins two words into one"}
markup: {since: 2, meaning: "the text has a tag or the like that nobody would say, and it counts as words"}
wrong-script: {since: 2, meaning: "most of the text is not in its language's script, so its WER means little"}
nothing-edited: {since: 2, meaning: "the text has the words of the source, so there is no edit to miss"}
spelling-counts:
  since: 3
  meaning: some errors are only in the writing, such as letter case, width, vowel marks or Traditional characters
kana-for-kanji: {since: 3, meaning: "CER counts kana against kanji as errors, even where they are read alike"}
deletion-passes-unmade: {since: 3, meaning: "accuracy passes this deletion, though the edited text was not heard"}
deletion-sought-elsewhere: {since: 3, meaning: accuracy looks for the deleted words at an earlier place that also has them}
final-stop-decides: {since: 3, meaning: "the transcript's final full stop decides accuracy, as the edit is at the end"}
edit-out-of-place: {since: 3, meaning: "the edit was heard, and accuracy fails it for its position or its punctuation"}
edit-cannot-be-judged: {since: 3, meaning: "accuracy cannot find this edit in the texts, so every system fails it"}
later-changes-unchecked: {since: 3, meaning: "the texts differ in several places, and accuracy checks only the first"}
final-stop-counts: {since: 3, meaning: "the transcript's final full stop counts as an error in no-edit WER"}
edit-counts-as-unedited: {since: 3, meaning: "the edit was missed, so its own errors count in no-edit WER"}
aligned-by-ctc: {since: 1, meaning: word times are from the built-in aligner}
aligned-by-textgrids: {since: 1, meaning: "word times are from the author's TextGrids, not from the sound"}
no-alignment: {since: 1, meaning: "there is no TextGrid, so whole clips are compared"}
duplicate-audio: {since: 1, is_copy: true, meaning: the generated file has the same samples as another row's}
identical-takes: {since: 2, is_copy: true, meaning: another take of this row has the same samples}
same-as-prompt: {since: 1, is_copy: true, meaning: the scored file is a copy of the prompt}
same-as-source: {since: 1, is_copy: true, meaning: the scored file is a copy of the source recording}
same-as-reference: {since: 2, is_copy: true, meaning: the scored file is a copy of the reference recording}
contains-prompt: {since: 3, is_copy: true, meaning: "the scored file holds a stretch of the prompt, which raises SIM"}
contains-reference: {since: 3, is_copy: true, meaning: the scored file holds a stretch of the reference recording}
silent: {since: 1, of_file: true, meaning: "the file is silent, and is scored all the same"}
no-speech: {since: 3, of_file: true, meaning: "the file holds only a steady sound or a click, and is scored all the same"}
long-pause: {since: 3, of_file: true, meaning: "over two seconds of silence inside the clip, which lowers SIM"}
stereo: {since: 1, of_file: true, meaning: "several channels, of which the first or the mean is scored"}
narrowband: {since: 1, of_file: true, meaning: "recorded below 16 kHz, which lowers SIM"}
upsampled: {since: 2, of_file: true, meaning: "narrowband speech saved at a higher rate, which lowers SIM"}
clipped: {since: 2, of_file: true, meaning: "many samples sit at the peak, which distorts the speech"}
out-of-range: {since: 2, of_file: true, meaning: "samples lie far past full scale, as integers saved as floats do"}
padded: {since: 2, of_file: true, meaning: "over two seconds of silence at one end, which moves SIM and can add words"}
