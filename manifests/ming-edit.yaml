# The twelve semantic lists of Ming-Freeform-Audio-Edit. Give --data the dataset's folder, which holds meta/ and wavs/,
# and --system NAME=RESULTS. Below RESULTS, each set's audio is where the benchmark's own scripts put it.
# English basic insertion has no `rows`: the README counts 160, and every published accuracy needs 161.
format: 1
name: ming-edit
protocol: ming-edit
sets:
  en-basic-del: {utterances: meta/del/meta_en_deletion_basic.csv, language: en, rows: 180, subfolder: del/edit_del_basic/tts}
  en-basic-ins: {utterances: meta/ins/meta_en_insertion_basic.csv, language: en, subfolder: ins/edit_ins_basic/tts}
  en-basic-sub: {utterances: meta/sub/meta_en_substitution_basic.csv, language: en, rows: 179, subfolder: sub/edit_sub_basic/tts}
  en-full-del: {utterances: meta/del/meta_en_deletion.csv, language: en, rows: 200, subfolder: del/edit_del_basic/tts}
  en-full-ins: {utterances: meta/ins/meta_en_insertion.csv, language: en, rows: 199, subfolder: ins/edit_ins_basic/tts}
  en-full-sub: {utterances: meta/sub/meta_en_substitution.csv, language: en, rows: 256, subfolder: sub/edit_sub_basic/tts}
  zh-basic-del: {utterances: meta/del/meta_zh_deletion_basic.csv, language: zh, rows: 170, subfolder: del/edit_del_basic/tts}
  zh-basic-ins: {utterances: meta/ins/meta_zh_insertion_basic.csv, language: zh, rows: 170, subfolder: ins/edit_ins_basic/tts}
  zh-basic-sub: {utterances: meta/sub/meta_zh_substitution_basic.csv, language: zh, rows: 159, subfolder: sub/edit_sub_basic/tts}
  zh-full-del: {utterances: meta/del/meta_zh_deletion.csv, language: zh, rows: 281, subfolder: del/edit_del_basic/tts}
  zh-full-ins: {utterances: meta/ins/meta_zh_insertion.csv, language: zh, rows: 290, subfolder: ins/edit_ins_basic/tts}
  zh-full-sub: {utterances: meta/sub/meta_zh_substitution.csv, language: zh, rows: 325, subfolder: sub/edit_sub_basic/tts}
systems:
  ours: results
licences:
  - {covers: lists and source audio, licence: Apache-2.0, note: From inclusionAI/Ming-Freeform-Audio-Edit-Benchmark.}
claims:
  - {system: ming-uniaudio-edit, set: en-basic-del, metric: wer, value: "14.85", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-del, metric: no_edit_wer, value: "24.26", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-del, metric: edit_accuracy, value: "82.22", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-del, metric: sim, value: "0.76", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-ins, metric: wer, value: "6.63", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-ins, metric: no_edit_wer, value: "17.70", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-ins, metric: edit_accuracy, value: "71.43", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-ins, metric: sim, value: "0.79", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-sub, metric: wer, value: "8.99", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-sub, metric: no_edit_wer, value: "19.28", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-sub, metric: edit_accuracy, value: "59.78", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-basic-sub, metric: sim, value: "0.78", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-del, metric: wer, value: "27.60", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-del, metric: no_edit_wer, value: "35.21", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-del, metric: edit_accuracy, value: "85", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-del, metric: sim, value: "0.74", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-ins, metric: wer, value: "7.592", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-ins, metric: no_edit_wer, value: "18.84", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-ins, metric: edit_accuracy, value: "62.31", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-ins, metric: sim, value: "0.79", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-sub, metric: wer, value: "7.64", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-sub, metric: no_edit_wer, value: "18.39", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-sub, metric: edit_accuracy, value: "65.62", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: en-full-sub, metric: sim, value: "0.77", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-del, metric: wer, value: "11.89", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-del, metric: no_edit_wer, value: "11.49", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-del, metric: edit_accuracy, value: "100", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-del, metric: sim, value: "0.78", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-ins, metric: wer, value: "3.42", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-ins, metric: no_edit_wer, value: "3.52", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-ins, metric: edit_accuracy, value: "80", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-ins, metric: sim, value: "0.83", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-sub, metric: wer, value: "4.52", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-sub, metric: no_edit_wer, value: "4.63", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-sub, metric: edit_accuracy, value: "78.62", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-basic-sub, metric: sim, value: "0.82", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-del, metric: wer, value: "22.92", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-del, metric: no_edit_wer, value: "17.50", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-del, metric: edit_accuracy, value: "82.92", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-del, metric: sim, value: "0.81", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-ins, metric: wer, value: "3.89", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-ins, metric: no_edit_wer, value: "4.10", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-ins, metric: edit_accuracy, value: "79.31", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-ins, metric: sim, value: "0.83", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-sub, metric: wer, value: "4.56", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-sub, metric: no_edit_wer, value: "4.75", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-sub, metric: edit_accuracy, value: "76.62", source: Ming-UniAudio's README}
  - {system: ming-uniaudio-edit, set: zh-full-sub, metric: sim, value: "0.83", source: Ming-UniAudio's README}
  - {system: fireredtts3-instruct, set: en-basic-del, metric: wer, value: "14.46", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-del, metric: no_edit_wer, value: "23.97", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-del, metric: edit_accuracy, value: "97.78", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-del, metric: sim, value: "0.79", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-ins, metric: wer, value: "6.84", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-ins, metric: no_edit_wer, value: "18.23", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-ins, metric: edit_accuracy, value: "76.40", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-ins, metric: sim, value: "0.83", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-sub, metric: wer, value: "5.63", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-sub, metric: no_edit_wer, value: "17.05", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-sub, metric: edit_accuracy, value: "75.42", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-basic-sub, metric: sim, value: "0.80", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-del, metric: wer, value: "18.62", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-del, metric: no_edit_wer, value: "27.08", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-del, metric: edit_accuracy, value: "89.50", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-del, metric: sim, value: "0.78", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-ins, metric: wer, value: "9.05", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-ins, metric: no_edit_wer, value: "20.22", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-ins, metric: edit_accuracy, value: "65.83", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-ins, metric: sim, value: "0.83", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-sub, metric: wer, value: "6.54", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-sub, metric: no_edit_wer, value: "18.42", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-sub, metric: edit_accuracy, value: "71.48", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: en-full-sub, metric: sim, value: "0.80", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: zh-basic-del, metric: wer, value: "10.51", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-del, metric: no_edit_wer, value: "10.30", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-del, metric: edit_accuracy, value: "100.00", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-del, metric: sim, value: "0.78", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: zh-basic-ins, metric: wer, value: "3.62", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-ins, metric: no_edit_wer, value: "3.80", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-ins, metric: edit_accuracy, value: "81.18", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-ins, metric: sim, value: "0.83", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: zh-basic-sub, metric: wer, value: "2.92", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-sub, metric: no_edit_wer, value: "3.19", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-sub, metric: edit_accuracy, value: "87.42", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-basic-sub, metric: sim, value: "0.83", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: zh-full-del, metric: wer, value: "16.31", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-del, metric: no_edit_wer, value: "11.69", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-del, metric: edit_accuracy, value: "89.32", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-del, metric: sim, value: "0.81", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: zh-full-ins, metric: wer, value: "4.79", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-ins, metric: no_edit_wer, value: "5.22", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-ins, metric: edit_accuracy, value: "79.31", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-ins, metric: sim, value: "0.84", source: FireRedTTS3's README}
  - {system: fireredtts3-instruct, set: zh-full-sub, metric: wer, value: "3.52", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-sub, metric: no_edit_wer, value: "3.85", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-sub, metric: edit_accuracy, value: "86.15", source: FireRedTTS3's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredtts3-instruct, set: zh-full-sub, metric: sim, value: "0.83", source: FireRedTTS3's README}
  - {system: fireredaudio, set: en-basic-del, metric: wer, value: "12.78", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-del, metric: no_edit_wer, value: "23.16", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-del, metric: edit_accuracy, value: "97.78", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-del, metric: sim, value: "0.79", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-ins, metric: wer, value: "4.98", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-ins, metric: no_edit_wer, value: "16.56", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-ins, metric: edit_accuracy, value: "87.58", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-ins, metric: sim, value: "0.84", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-sub, metric: wer, value: "4.46", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-sub, metric: no_edit_wer, value: "16.34", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-sub, metric: edit_accuracy, value: "75.98", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-basic-sub, metric: sim, value: "0.81", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-del, metric: wer, value: "16.65", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-del, metric: no_edit_wer, value: "25.43", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-del, metric: edit_accuracy, value: "86.50", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-del, metric: sim, value: "0.80", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-ins, metric: wer, value: "6.98", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-ins, metric: no_edit_wer, value: "17.83", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-ins, metric: edit_accuracy, value: "69.85", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-ins, metric: sim, value: "0.84", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-sub, metric: wer, value: "4.41", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-sub, metric: no_edit_wer, value: "16.16", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-sub, metric: edit_accuracy, value: "76.95", source: FireRedAudio's README}
  - {system: fireredaudio, set: en-full-sub, metric: sim, value: "0.81", source: FireRedAudio's README}
  - {system: fireredaudio, set: zh-basic-del, metric: wer, value: "10.82", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-del, metric: no_edit_wer, value: "10.70", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-del, metric: edit_accuracy, value: "100.00", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-del, metric: sim, value: "0.78", source: FireRedAudio's README}
  - {system: fireredaudio, set: zh-basic-ins, metric: wer, value: "3.28", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-ins, metric: no_edit_wer, value: "3.51", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-ins, metric: edit_accuracy, value: "83.53", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-ins, metric: sim, value: "0.83", source: FireRedAudio's README}
  - {system: fireredaudio, set: zh-basic-sub, metric: wer, value: "2.66", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-sub, metric: no_edit_wer, value: "2.91", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-sub, metric: edit_accuracy, value: "87.42", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-basic-sub, metric: sim, value: "0.84", source: FireRedAudio's README}
  - {system: fireredaudio, set: zh-full-del, metric: wer, value: "10.49", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-del, metric: no_edit_wer, value: "7.84", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-del, metric: edit_accuracy, value: "89.32", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-del, metric: sim, value: "0.80", source: FireRedAudio's README}
  - {system: fireredaudio, set: zh-full-ins, metric: wer, value: "2.57", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-ins, metric: no_edit_wer, value: "2.77", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-ins, metric: edit_accuracy, value: "86.90", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-ins, metric: sim, value: "0.83", source: FireRedAudio's README}
  - {system: fireredaudio, set: zh-full-sub, metric: wer, value: "2.45", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-sub, metric: no_edit_wer, value: "2.71", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-sub, metric: edit_accuracy, value: "90.15", source: FireRedAudio's README, not_comparable: Which Paraformer was used is not stated}
  - {system: fireredaudio, set: zh-full-sub, metric: sim, value: "0.84", source: FireRedAudio's README}
