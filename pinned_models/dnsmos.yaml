name: dnsmos
architecture: dnsmos
origin:
  kind: wheel
  package: speechmos
  folder: speechmos/dnsmos_models
revision: 0.0.1.1
licence: MIT
licence_note: By Microsoft. The same file is in microsoft/DNS-Challenge, whose content other than code is CC BY 4.0.
hashes_from: the files
weights: model_v8.onnx
files:
  model_v8.onnx:
    size: 224860
    sha256: 9246480c58567bc6affd4200938e77eef49468c8bc7ed3776d109c07456f6e91
