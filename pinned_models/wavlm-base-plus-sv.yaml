name: wavlm-base-plus-sv
architecture: wavlm-xvector
origin:
  kind: hub
  repository: microsoft/wavlm-base-plus-sv
revision: feb593a6c23c1cc3d9510425c29b0a14d2b07b1e
licence: CC-BY-SA-3.0
licence_note: By Microsoft. The model card points to the licence of the UniSpeech repository.
hashes_from: public records
weights: pytorch_model.bin
files:
  pytorch_model.bin:
    size: 404547053
    sha256: e906bce2fa42fb497a1d1a9ecf81548adb7e03b12a5644e32d2f42f0d6500fad
  config.json:
    size: 58639
    sha256: c6ac8c0ce55b18d4612677931036fe5ce78093e87361c552a173f00a0bb07514
  preprocessor_config.json:
    size: 215
    sha256: 99272fe8ccfab114b68b478681ea47ee3a1ce62bb788cb92dd6e4f69fb1f1da2
