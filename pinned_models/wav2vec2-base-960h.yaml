name: wav2vec2-base-960h
architecture: wav2vec2-ctc
origin:
  kind: hub
  repository: facebook/wav2vec2-base-960h
revision: 22aad52d435eb6dbaf354bdad9b0da84ce7d6156
licence: Apache-2.0
licence_note: By Meta AI.
hashes_from: the files
weights: model.safetensors
files:
  model.safetensors:
    size: 377607901
    sha256: 8aa76ab2243c81747a1f832954586bc566090c83a0ac167df6f31f0fa917d74a
  config.json:
    size: 1596
    sha256: d3ec255c063d9f95057b553b19c20135b259875834a4fe9deb218a6be25b4cf3
  vocab.json:
    size: 291
    sha256: 19727f8944fe6459fc3f240ae2c198395b740f6a029bd23e06656266b83bcf64
