import os

__version__ = "0.3.0"

# These libraries report on their use unless told not to, and read the variable once, as they are imported.
# onnxruntime also writes a device ID under ~/.cache/Microsoft at that moment, before its Python switch can be called.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
