name: whisper-large-v3
architecture: whisper
origin:
  kind: hub
  repository: openai/whisper-large-v3
revision: 06f233fe06e710322aca913c1bc4249a0d71fce1
licence: MIT
licence_note: OpenAI releases the weights under MIT; the model card says Apache-2.0.
hashes_from: public records
weights: model.safetensors
files:
  model.safetensors:
    size: 3087130976
    sha256: a8e94b85976e5864ba3e9525c7e6c83b2a1eca42d4b797a0c7c24d778e40fd95
  config.json:
    size: 1272
    sha256: ad0e8d1e46f4d01f7861a21509e5d0f977d6cc1f367a370603c92541d819807b
  generation_config.json:
    size: 3903
    sha256: fbdfa70135de9b1d31553393f14e80aaeb1936ea36576b2ba864055943c09d23
  preprocessor_config.json:
    size: 340
    sha256: 7ccc62c6f2765af1f3b46c00c9b5894426835a05021c8b9c01eecb6dfb542711
  tokenizer.json:
    size: 2480617
    sha256: 6d8cbd7cd0d8d5815e478dac67b85a26bbe77c1f5e0c6d76d1ce2abc0e5f21ca
  tokenizer_config.json:
    size: 282843
    sha256: 844b642c73a91359722f47b35705f7174686df33d252695d8572cf9ac03a6389
  vocab.json:
    size: 1036558
    sha256: e2aa043ef015641d363d8288e7c241c85e36a5c761fb303598e0710233344387
  merges.txt:
    size: 493869
    sha256: 2df2990a395e35e8dfbc7511e08c12d56018d8d04691e0133e5d63b21e154dc6
  normalizer.json:
    size: 52666
    sha256: bf1c507dc8724ca9cf9903640dacfb69dae2f00edee4f21ceba106a7392f26dd
  added_tokens.json:
    size: 34648
    sha256: 3c51f66c4c21f9e126970078f11ae77a78c74aee8df606ee9daba86e467108e0
  special_tokens_map.json:
    size: 2072
    sha256: 1c70773c078cb2ca96e0fcff113102f1d3e2b1504272c3bb63b035d4a6700d87
