"""Whisper: greedy decoding as seed-tts-eval runs it, its near ties, and openai-whisper's long form."""
