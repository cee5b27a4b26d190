# The papers that a methods paragraph cites, by their BibTeX keys. `of` lists protocols, and the architectures of pins.
anastassiou2024seedtts:
  {of: [seed-tts], author: "Anastassiou, Philip and others", year: 2024, arxiv: "2406.02430",
   title: "Seed-TTS: A Family of High-Quality Versatile Speech Generation Models"}
zhang2025minimax:
  {of: [minimax], author: "Zhang, Bowen and others", year: 2025, arxiv: "2505.07916",
   title: "MiniMax-Speech: Intrinsic Zero-Shot Text-to-Speech with a Learnable Speaker Encoder"}
du2025cosyvoice3:
  {of: [cv3], author: "Du, Zhihao and others", year: 2025, arxiv: "2505.17589",
   title: "CosyVoice 3: Towards In-the-wild Speech Generation via Scaling-up and Post-training"}
zhao2026lemas: {of: [lemas, lemas-edit], author: Zhao and others, year: 2026, arxiv: "2601.04233", title: LEMAS}
ast2026: {of: [librispeech-edit], year: 2026, arxiv: "2604.16056", title: AST}
jeuris2022libris2s:
  {of: [libris2s], author: "Jeuris, Pedro and Niehues, Jan", year: 2022, arxiv: "2204.10593",
   title: "LibriS2S: A German-English Speech-to-Speech Translation Corpus"}
radford2022whisper:
  {of: [whisper], author: "Radford, Alec and others", year: 2022, arxiv: "2212.04356",
   title: Robust Speech Recognition via Large-Scale Weak Supervision}
gao2022paraformer:
  {of: [paraformer], author: "Gao, Zhifu and others", year: 2022, arxiv: "2206.08317",
   title: "Paraformer: Fast and Accurate Parallel Transformer for Non-autoregressive End-to-End Speech Recognition"}
chen2021wavlm:
  {of: [wavlm-ecapa, wavlm-xvector], author: "Chen, Sanyuan and others", year: 2021, arxiv: "2110.13900",
   title: "WavLM: Large-Scale Self-Supervised Pre-Training for Full Stack Speech Processing"}
chen2023eres2net:
  {of: [eres2net], author: "Chen, Yafeng and others", year: 2023, arxiv: "2305.12838",
   title: An Enhanced Res2Net with Local and Global Feature Fusion for Speaker Verification}
wan2017ge2e:
  {of: [ge2e], author: "Wan, Li and others", year: 2017, arxiv: "1710.10467",
   title: Generalized End-to-End Loss for Speaker Verification}
baevski2020wav2vec:
  {of: [wav2vec2-ctc], author: "Baevski, Alexei and others", year: 2020, arxiv: "2006.11477",
   title: "wav2vec 2.0: A Framework for Self-Supervised Learning of Speech Representations"}
reddy2020dnsmos:
  {of: [dnsmos], author: "Reddy, Chandan K. A. and others", year: 2020, arxiv: "2010.15258",
   title: "DNSMOS: A Non-Intrusive Perceptual Objective Speech Quality Metric to Evaluate Noise Suppressors"}
lo2019mosnet:
  {of: [mosnet], author: "Lo, Chen-Chou and others", year: 2019, arxiv: "1904.08352",
   title: "MOSNet: Deep Learning based Objective Assessment for Voice Conversion"}
saeki2022utmos:
  {of: [utmos], author: "Saeki, Takaaki and others", year: 2022, arxiv: "2204.02152",
   title: "UTMOS: UTokyo-SaruLab System for VoiceMOS Challenge 2022"}
