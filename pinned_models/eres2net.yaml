name: eres2net
architecture: eres2net
origin:
  kind: url
  url: https://modelscope.cn/models/iic/speech_eres2net_sv_en_voxceleb_16k/resolve/{revision}/{file}
revision: master
licence: Apache-2.0
licence_note: By Alibaba's 3D-Speaker team. CV3-Eval names v1.0.2, which is not known to have these bytes.
hashes_from: public records
weights: pretrained_eres2net.ckpt
files:
  pretrained_eres2net.ckpt:
    size: 26725867
    sha256: d8941f5952e31820173c8854562cb6d7897aaa58cd65c18f30d5a2e52d30847d
