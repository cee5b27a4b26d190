name: whisper-large-v3-turbo
architecture: whisper
origin:
  kind: hub
  repository: openai/whisper-large-v3-turbo
revision: 41f01f3fe87f28c78e2fbf8b568835947dd65ed9
licence: MIT
licence_note: OpenAI releases the weights under MIT.
hashes_from: the files
weights: model.safetensors
files:
  model.safetensors:
    size: 1617824864
    sha256: 542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1
  added_tokens.json:
    size: 34648
    sha256: 3c51f66c4c21f9e126970078f11ae77a78c74aee8df606ee9daba86e467108e0
  config.json:
    size: 1256
    sha256: c5b526b3e3cd64cd8940dabb45e8ba726629e22d8ed389c29b552f9140daf04a
  generation_config.json:
    size: 3772
    sha256: cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c
  merges.txt:
    size: 493869
    sha256: 2df2990a395e35e8dfbc7511e08c12d56018d8d04691e0133e5d63b21e154dc6
  normalizer.json:
    size: 52666
    sha256: bf1c507dc8724ca9cf9903640dacfb69dae2f00edee4f21ceba106a7392f26dd
  preprocessor_config.json:
    size: 340
    sha256: 7ccc62c6f2765af1f3b46c00c9b5894426835a05021c8b9c01eecb6dfb542711
  special_tokens_map.json:
    size: 2186
    sha256: baea4ea09372eb4fca86b4e4346139fd73cb807d5087e9de0948e971739c3e74
  tokenizer.json:
    size: 2710337
    sha256: 297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd
  tokenizer_config.json:
    size: 282843
    sha256: 844b642c73a91359722f47b35705f7174686df33d252695d8572cf9ac03a6389
  vocab.json:
    size: 1036558
    sha256: e2aa043ef015641d363d8288e7c241c85e36a5c761fb303598e0710233344387
