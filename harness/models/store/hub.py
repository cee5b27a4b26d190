"""Requests to the Hugging Face Hub, or to the mirror that HF_ENDPOINT names."""

import io
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from harness.download import DownloadFailed
from harness.models.causes import first_line
from harness.progress import Advance

_CHANGING_SETTINGS = threading.RLock()
_QUERY_OF_A_URL = re.compile(r"\?[^\s'\"]+")  # That of a redirect holds a signature.


def endpoint() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


@contextmanager
def hub_requests() -> Iterator[None]:
    """Plain HTTP with no telemetry, even in a program that imported the library first. Raises `DownloadFailed`.

    The library prefers Xet, whose storage servers most mirrors and proxies do not carry.
    """
    from huggingface_hub import constants

    try:
        with _CHANGING_SETTINGS, patch.multiple(constants, HF_HUB_DISABLE_XET=True, HF_HUB_DISABLE_TELEMETRY=True):
            yield
    except Exception as error:  # Its errors share no base class.
        if isinstance(error, OSError) and error.errno:  # From our own disk.
            raise
        raise DownloadFailed(_cause_of(error)) from None


def download_from_hub(repository: str, revision: str, name: str, target: Path, advance: Advance) -> None:
    """Raises `DownloadFailed`."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: object) -> None:
            super().__init__(file=io.StringIO(), disable=True)

        def update(self, amount: float | None = 1) -> None:
            advance(int(amount or 0))

    folder = target.with_name(f"{target.name}.hub")
    try:
        with hub_requests():
            path = hf_hub_download(
                repository, name, revision=revision, local_dir=folder, endpoint=endpoint(), tqdm_class=Bar
            )
        Path(path).replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _cause_of(error: BaseException) -> str:
    """The library wraps most causes in one error that says only that the file was not found."""
    while error.__cause__ and getattr(error, "response", None) is None:
        error = error.__cause__
    response = getattr(error, "response", None)
    if response is None:
        return f"the download failed ({_QUERY_OF_A_URL.sub('', first_line(error))})"
    if response.status_code == 401:
        return "the server answered 401; a private or gated model needs HF_TOKEN"
    return f"the server answered {response.status_code}"
