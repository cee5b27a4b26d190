"""Carries progress out of the container, as lines of JSON."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from harness.progress import Advance, Progress, Unit

_PREFIX = "progress: "


class SentProgress(Progress):
    @contextmanager
    def stage(self, label: str, total: int, unit: Unit = "items") -> Iterator[Advance]:
        _send("start", label, total, unit)
        try:
            yield lambda amount: _send("advance", amount)
        finally:
            _send("end")

    def note(self, message: str) -> None:
        _send("note", message)


def _send(*event: object) -> None:
    print(f"{_PREFIX}{json.dumps(event)}", flush=True)


def replay(chunks: Iterable[bytes], progress: Progress) -> None:
    stages: list[tuple[ExitStack, Advance]] = []
    with ExitStack() as unfinished:
        for line in _lines(chunks):
            match json.loads(line.removeprefix(_PREFIX)) if line.startswith(_PREFIX) else None:
                case ["start", label, total, unit]:
                    stage = unfinished.enter_context(ExitStack())
                    stages.append((stage, stage.enter_context(progress.stage(label, total, unit))))
                case ["advance", amount]:
                    stages[-1][1](amount)
                case ["end"]:
                    stages.pop()[0].close()
                case ["note", message]:
                    progress.note(message)


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from (line.decode(errors="replace") for line in whole)
