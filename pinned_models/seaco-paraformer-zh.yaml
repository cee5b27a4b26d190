name: seaco-paraformer-zh
architecture: paraformer
origin:
  kind: url
  url: https://www.modelscope.cn/models/iic/speech_seaco_paraformer_large_asr_nat-zh-cn-16k-common-vocab8404-pytorch/resolve/{revision}/{file}
revision: v2.0.9
licence: Apache-2.0
licence_note: By Alibaba's FunASR team. FunASR's model licence asks for attribution and that the model keep its name.
hashes_from: public records
weights: model.pt
files:
  model.pt:
    size: 989763045
    sha256: 3d491689244ec5dfbf9170ef3827c358aa10f1f20e42a7c59e15e688647946d1
  config.yaml:
    size: 3474
    sha256: 8e77b1c260ace850da67fed908e8ecd4b90b1664a506b45c28c2a3e09fa7ba4e
    equivalents:  # That of `master`, which FunASR fetches. Only a training option stands elsewhere in it.
      6602efa95e4c7248e1d1030f7ff454a3c9af0f57c335ed87f35260cd7faec35d: 3477
  configuration.json:
    size: 478
    sha256: 1acac324430b5a4680ef5ee2947575443ab2039a92c8a0551665f6bc9a606b41
  am.mvn:
    size: 11203
    sha256: 29b3c740a2c0cfc6b308126d31d7f265fa2be74f3bb095cd2f143ea970896ae5
  tokens.json:
    size: 93676
    sha256: 2b20c2b12572d682afff84ce1c8d560f67b8b32a4c1f21567411d141ed352127
  seg_dict:
    size: 8287834
    sha256: 59a2ef803a3f1648ad03a2e1480db1c1ee0c0d7dc4ef4dbd16cea33944329022
superseded:
  - revision: v2.0.9
    corrected_because: it refused an equivalent config.yaml
    files:
      model.pt: [3d491689244ec5dfbf9170ef3827c358aa10f1f20e42a7c59e15e688647946d1]
      config.yaml: [8e77b1c260ace850da67fed908e8ecd4b90b1664a506b45c28c2a3e09fa7ba4e]
      configuration.json: [1acac324430b5a4680ef5ee2947575443ab2039a92c8a0551665f6bc9a606b41]
      am.mvn: [29b3c740a2c0cfc6b308126d31d7f265fa2be74f3bb095cd2f143ea970896ae5]
      tokens.json: [2b20c2b12572d682afff84ce1c8d560f67b8b32a4c1f21567411d141ed352127]
      seg_dict: [59a2ef803a3f1648ad03a2e1480db1c1ee0c0d7dc4ef4dbd16cea33944329022]
