"""Keeps FunASR from taking over the process's output."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


@contextmanager
def contained() -> Iterator[None]:
    """FunASR prints to stdout, which holds our results, and sets up the root logger, which is the caller's."""
    root = logging.getLogger()
    level, handlers = root.level, list(root.handlers)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        root.setLevel(level)
        root.handlers[:] = handlers
