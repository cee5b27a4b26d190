name: utmos
architecture: utmos
origin:
  kind: url
  url: https://github.com/tarepan/SpeechMOS/releases/download/{revision}/{file}
revision: v1.0.0
licence: MIT
licence_note: UTMOS22's strong learner by Saeki and others, as tarepan/SpeechMOS repackages it.
hashes_from: public records
weights: utmos22_strong_step7459_v1.pt
files:
  utmos22_strong_step7459_v1.pt:
    size: 411179119
    sha256: 38aa51ab79e2a4e09a1449758a4b37e9cbb2e8235a49662a732d33a9ba1e9bff
