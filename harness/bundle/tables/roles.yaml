# What a model is used for. `official` holds unless a protocol names another pin, and never changes.
# With --models small, a role takes its `small` pin, or else the model of the role that it is `small_as`.
asr: {job: transcribe, long_form_job: transcribe-long, official: whisper-large-v3, small: whisper-tiny}
asr-zh: {job: transcribe, official: seaco-paraformer-zh, small_as: asr}
speaker: {job: embed, official: wavlm-large-sv, small: ge2e}
aligner: {job: align, official: wav2vec2-base-960h}
dnsmos: {job: dnsmos, official: dnsmos}
mosnet: {job: mosnet, official: mosnet}
utmos: {job: utmos, official: utmos}
