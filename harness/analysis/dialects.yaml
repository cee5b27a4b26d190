# How other projects compute what they also call WER. `rules` are applied in order to text and transcript;
# `zh_rules` replace them for Chinese. `differs_in` names what cannot be redone from stored transcripts.
- name: seed-tts-eval
  rules: [seed-tts]
  average: mean
- name: F5-TTS
  rules: [drop-apostrophes, seed-tts]
  average: mean
  differs_in: recogniser (faster-whisper, fp16, 5 beams, whole clip)
- name: ZipVoice, "Seed-TTS WER"
  rules: [seed-tts]
  average: mean
  differs_in: where its weights come from
- name: ZipVoice, "WER"
  rules: [seed-tts]
  average: pooled
  differs_in: where its weights come from
- name: CV3-Eval
  rules: [seed-tts]
  average: mean
  differs_in: recogniser (openai-whisper, whole clip) and resampler
- name: CV3-Eval, rows up to 50%
  rules: [seed-tts]
  average: mean-up-to-half
  differs_in: recogniser (openai-whisper, whole clip) and resampler
- name: CV3-Eval, rows capped at 100%
  rules: [seed-tts]
  average: mean-capped
  differs_in: recogniser (openai-whisper, whole clip) and resampler
- name: VERSA
  rules: [whisper-basic]
  zh_rules: [whisper-basic, characters]
  average: pooled
  differs_in: recogniser (openai-whisper, 5 beams, detected language) and resampler
- name: UltraEval-Audio
  rules: [seed-tts]
  average: mean
  zh_differs_in: resampler (ffmpeg)
- name: Open ASR Leaderboard
  rules: [whisper-english]
  zh_rules: [whisper-basic, characters]
  average: pooled
  differs_in: recogniser (the model under test), resampler, and forgiving split compounds
- name: Open TTS Leaderboard
  rules: [whisper-english]
  zh_rules: [nfkc, simplified, whisper-basic, characters]
  average: pooled-capped
  differs_in: recogniser (Qwen3-ASR-1.7B)
