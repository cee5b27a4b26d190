name: whisper-small
architecture: whisper
origin:
  kind: hub
  repository: openai/whisper-small
revision: 973afd24965f72e36ca33b3055d56a652f456b4d
licence: MIT
licence_note: OpenAI releases the weights under MIT; the model card says Apache-2.0.
hashes_from: the files
lacks_languages: [yue]
weights: model.safetensors
files:
  model.safetensors:
    size: 966995080
    sha256: 1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b
  config.json:
    size: 1967
    sha256: e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4
  generation_config.json:
    size: 3868
    sha256: 71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53
  preprocessor_config.json:
    size: 184990
    sha256: 9b5cd03a36fbb8a627c64d98a5b5b126ead95a77720723944487311f0110b666
  tokenizer.json:
    size: 2480466
    sha256: 27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566
  tokenizer_config.json:
    size: 282683
    sha256: 2a4c4281cf9f51ac6ccc406fdc711a087afe6530f671fa7b80953edc498275ce
  vocab.json:
    size: 835550
    sha256: 8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9
  merges.txt:
    size: 493869
    sha256: 2df2990a395e35e8dfbc7511e08c12d56018d8d04691e0133e5d63b21e154dc6
  normalizer.json:
    size: 52666
    sha256: bf1c507dc8724ca9cf9903640dacfb69dae2f00edee4f21ceba106a7392f26dd
  added_tokens.json:
    size: 34604
    sha256: 9715fd2243b6f06a5858b5e32950d2853f73dd5bc201aafcf76f5082a2d8acd1
  special_tokens_map.json:
    size: 2194
    sha256: e67ae3a0aaa99abcd9f187138e12db1f65c16a14761c50ef10eef2c174a7a691
