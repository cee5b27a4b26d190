name: ge2e
architecture: ge2e
origin:
  kind: wheel
  package: Resemblyzer
  folder: resemblyzer
revision: 0.1.4
licence: Apache-2.0
licence_note: By Resemble AI.
hashes_from: the files
weights: pretrained.pt
files:
  pretrained.pt:
    size: 17090379
    sha256: 39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e
