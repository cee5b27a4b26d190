"""Resumable downloads over HTTP."""

import re
import time
from pathlib import Path
from typing import TYPE_CHECKING

from harness.progress import Progress

if TYPE_CHECKING:
    from requests import Response

_TIMEOUT_SECONDS = (15, 120)
_CHUNK_BYTES = 2**16
_MOST_UNKNOWN_BYTES = 2**26
_TRIES_WITHOUT_PROGRESS = 3
_TRIES_WHEN_BUSY = 6
_LONGEST_WAIT_SECONDS = 300
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


class DownloadFailed(Exception):
    """Holds the cause in a few words. What arrived stays on disk for the next try."""


def download(url: str, target: Path, size: int | None, label: str, progress: Progress) -> None:
    """Fetch a file of `size` bytes, or a small one of unknown size, going on from what `target` holds."""
    import requests

    size = size or _MOST_UNKNOWN_BYTES
    target.touch()
    fruitless = 0
    with progress.stage(label, size, "bytes") as advance:
        furthest = target.stat().st_size
        advance(furthest)
        while (start := target.stat().st_size) < size:
            headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
            try:
                with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
                    if not response.ok and response.status_code not in _PASSING_STATUSES:
                        raise DownloadFailed(f"the server answered {response.status_code}")
                    response.raise_for_status()
                    # ModelScope sends the part that was asked for with status 200.
                    sent_from = re.match(r"bytes (\d+)-", response.headers.get("Content-Range", ""))
                    resumed = int(sent_from[1]) > 0 if sent_from else response.status_code == 206
                    if sent_from and int(sent_from[1]) not in (0, start):
                        raise DownloadFailed("the server sent another part of the file than was asked for")
                    advance(0 if resumed else -start)
                    with target.open("ab" if resumed else "wb") as stream:
                        for chunk in response.iter_content(_CHUNK_BYTES):
                            advance(stream.write(chunk))
                            if stream.tell() > size:
                                break
                return
            except requests.RequestException as error:
                fruitless = 0 if target.stat().st_size > furthest else fruitless + 1
                furthest = max(furthest, target.stat().st_size)
                if isinstance(error, requests.HTTPError):
                    _wait_for_busy_server(error.response, fruitless, progress)
                elif fruitless >= _TRIES_WITHOUT_PROGRESS:
                    raise DownloadFailed(f"the connection failed ({_innermost_cause(error)})") from None
                else:
                    time.sleep(fruitless / 2)


def _wait_for_busy_server(response: "Response", tries: int, progress: Progress) -> None:
    asked = response.headers.get("Retry-After", "")
    seconds = int(asked) if asked.isdigit() else 2**tries
    if tries >= _TRIES_WHEN_BUSY or seconds > _LONGEST_WAIT_SECONDS:
        raise DownloadFailed(f"the server answered {response.status_code}") from None
    progress.note(f"The server answered {response.status_code}; trying again in {seconds} s.")
    time.sleep(seconds)


def _innermost_cause(error: BaseException) -> str:
    """Such as a refused connection or a certificate that is not trusted, which requests wraps several times."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__
