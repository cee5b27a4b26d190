name: wavlm-large-sv
architecture: wavlm-ecapa
origin:
  kind: hub
  repository: bezzam/wavlm_large_finetune_seed_tts_eval
revision: f127f699a44abb1c6e05f03522bd1b8c48be3184
licence: none stated
licence_note: By Microsoft, whose UniSpeech repository is CC BY-SA 3.0. The source is a third party's mirror; the original
  is Google Drive file 1-aE1NfzpRCLxA4GUxX9ITI3F9LlbtEGP.
hashes_from: public records
weights: wavlm_large_finetune.pth
files:
  wavlm_large_finetune.pth:
    size: 1301926579
    sha256: 51f07e3b94d9e0262a6a675ef5a087be3dd09e8c62e9d886827f44f82fe7f94b
