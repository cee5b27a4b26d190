name: paraformer-zh
architecture: paraformer
origin:
  kind: hub
  repository: funasr/paraformer-zh
revision: d7811ee3ac581fbcfdeb37c98c6ba674028433dc
licence: Apache-2.0
licence_note: By Alibaba's FunASR team. FunASR's model licence asks for attribution and that the model keep its name.
hashes_from: public records
weights: model.pt
files:
  model.pt:
    size: 880502012
    sha256: 5bba782a5e9196166233b9ab12ba04cadff9ef9212b4ff6153ed9290ff679025
  config.yaml:
    size: 2509
    sha256: bfd424b9f61846aac63591e96fe24d66b35f4643bddcb4b9bb759db8f987ab79
  configuration.json:
    size: 472
    sha256: b7d2917954fc547e43ad61486a5248596738cf5909907eade11e71c56f446f34
  am.mvn:
    size: 11203
    sha256: 29b3c740a2c0cfc6b308126d31d7f265fa2be74f3bb095cd2f143ea970896ae5
  tokens.json:
    size: 93676
    sha256: 2b20c2b12572d682afff84ce1c8d560f67b8b32a4c1f21567411d141ed352127
  seg_dict:
    size: 8287834
    sha256: 59a2ef803a3f1648ad03a2e1480db1c1ee0c0d7dc4ef4dbd16cea33944329022
