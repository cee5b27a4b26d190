# How other projects compute what they also call WER. `rules` are applied in order to text and transcript;
# `rules_by_character` replace them where characters are counted.
# `differs_in` names what cannot be redone from stored transcripts.
- name: seed-tts-eval
  rules: [seed-tts/1]
  average: mean
- name: F5-TTS
  rules: [f5-tts/1]
  average: mean
  differs_in: recogniser (faster-whisper, fp16, 5 beams, whole clip)
- name: ZipVoice, "Seed-TTS WER"
  rules: [seed-tts/1]
  average: mean
  differs_in: where its weights come from
- name: ZipVoice, "WER"
  rules: [seed-tts/1]
  average: pooled
  differs_in: where its weights come from
- name: CV3-Eval
  rules: [seed-tts/1]
  average: mean
  differs_in: decoding (openai-whisper on the whole clip, in fp16 and unseeded) and resampler
- name: CV3-Eval, rows up to 50%
  rules: [seed-tts/1]
  average: mean-up-to-half
  differs_in: decoding (openai-whisper on the whole clip, in fp16 and unseeded) and resampler
- name: CV3-Eval, rows capped at 100%
  rules: [seed-tts/1]
  average: mean-capped
  differs_in: decoding (openai-whisper on the whole clip, in fp16 and unseeded) and resampler
- name: VERSA
  rules: [whisper-basic]
  rules_by_character: [whisper-basic, characters]
  average: pooled
  differs_in: recogniser (openai-whisper, 5 beams, detected language) and resampler
- name: UltraEval-Audio
  protocol: minimax/1
  average: mean
  differs_by_character_in: resampler (ffmpeg)
- name: OmniVoice
  protocol: minimax/1
  settings: {wer.text_rules: omnivoice/1}
  average: pooled
  differs_in: decoding (fp16, 5 beams, whole clip) and resampler
- name: LEMAS, as this tool scores it
  protocol: lemas/2
  average: mean
- name: Whisper's normaliser, mean of rows
  rules: [whisper-basic]
  rules_by_language: {en: [whisper-english/1]}
  rules_by_character: [whisper-basic, characters]
  average: mean
- name: Open ASR Leaderboard
  rules: [whisper-basic]
  rules_by_language: {en: [whisper-english/1]}
  rules_by_character: [whisper-basic, characters]
  average: pooled
  differs_in: recogniser (the model under test), resampler, and forgiving split compounds
- name: Open TTS Leaderboard
  rules: [whisper-basic]
  rules_by_language: {en: [whisper-english/1]}
  rules_by_character: [nfkc, simplified, whisper-basic, characters]
  average: pooled-capped
  differs_in: recogniser (Qwen3-ASR-1.7B)
