"""Whether a calling program has threads that could use the GPU while a model runs.

While a CUDA graph is recorded, torch puts the device's one random generator in a recording state. Another thread that
draws from it then fails with "Offset increment outside graph capture", whatever the capture's error mode.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

OUR_THREADS = "speech-harness"
"""Begins the name of each of our threads that can outlive the step which started it."""

BESIDE_CALLERS_THREADS = ContextVar("beside_callers_threads", default=False)


@contextmanager
def minding_callers_threads() -> Iterator[None]:
    others = [thread for thread in threading.enumerate() if thread is not threading.current_thread()]
    before = BESIDE_CALLERS_THREADS.set(any(not thread.name.startswith(OUR_THREADS) for thread in others))
    try:
        yield
    finally:
        BESIDE_CALLERS_THREADS.reset(before)
