name: mosnet
architecture: mosnet
origin:
  kind: url
  url: https://raw.githubusercontent.com/lochenchou/MOSNet/{revision}/pre_trained/{file}
revision: 3ea20beaa3c1e886464fe0b1b9807fa62c732029
licence: MIT
licence_note: Copyright 2020 Chen-Chou Lo.
hashes_from: the files
weights: cnn_blstm.h5
files:
  cnn_blstm.h5:
    size: 14248464
    sha256: 78b75e7d76ee6074ea7d57dcffa56d0c90be9d3d8dedc2217e25e259423cb756
