# Why a row could not be scored. A reason is one of these, then the kind of file at fault if there is one.
missing: the file is not there
empty: the file holds nothing
unreadable: the file cannot be read
unsupported-format: the file is in a format that is not read, such as M4A
unsupported-rate: the sample rate is too low or too high
truncated: the file ends before its header says that it should
unread-tail: there is sound after the point where the file can be read
non-finite: some samples are not numbers
binary: the TextGrid is in Praat's binary form
too-short: the clip is too short to be scored or aligned
too-long: the clip is longer than the limit
out-of-memory: the clip did not fit in memory, even alone
no-words-in-text: the text has only punctuation
no-words-kept: the edit kept none of the source's words
unvoiced: the clip has no voiced frame
steady: the pitch varies too little to be measured
other-duration: the clip's length does not fit the reference's durations or its TextGrid
mismatched: the TextGrid does not fit its text or its audio
needs-textgrids: the built-in aligner does not know the language
no-speaker-embedding: the speaker model found no voice to describe
non-finite-score: the model's score was not a number
plugin-error: the author's own metric raised this error
not-in-file: the imported file lacks the row
failed-in-file: the imported file has no transcript or score for the row
repeated-in-file: the imported file has the row twice, with different results
