"""The A/B listening page. Neither it nor its files' names say which system made a clip."""

import itertools
import posixpath
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from harness.files import sha256_json
from harness.inputs.dataset import UnscoredRow
from harness.inputs.input_files import InputFile
from harness.report.templating import template

PAGE = "index.html"


@dataclass(frozen=True)
class Trial:
    first: UnscoredRow
    second: UnscoredRow

    @property
    def original(self) -> InputFile | None:
        given = (self.first.files.get(slot) for slot in ("source", "prompt"))
        return next((file for file in given if file and not file.fault), None)


def make_trials(items: Sequence[UnscoredRow], seed: int) -> tuple[list[Trial], list[str]]:
    """Every pair of systems for every row, shuffled, with each system first half of the time; and what was left out."""
    by_id: dict[str, list[UnscoredRow]] = defaultdict(list)
    for item in items:
        by_id[item.utterance.id].append(item)
    by_pair: dict[tuple[str, str], list[tuple[UnscoredRow, UnscoredRow]]] = defaultdict(list)
    left_out = []
    for own in by_id.values():
        hashes = [item.files["audio"].sha256 for item in own]
        usable = []
        for item in own:
            audio = item.files["audio"]
            if audio.fault or hashes.count(audio.sha256) > 1:
                left_out.append(f"{audio.path}: {audio.fault or 'the same as another system gave'}")
            else:
                usable.append(item)
        for a, b in itertools.combinations(usable, 2):
            by_pair[a.system, b.system].append((a, b))
    draws = random.Random(seed)
    trials = []
    for pairs in by_pair.values():
        draws.shuffle(pairs)
        turn = draws.randrange(2)
        trials += [Trial(*(pair if (index + turn) % 2 else pair[::-1])) for index, pair in enumerate(pairs)]
    draws.shuffle(trials)
    return trials, left_out


def _clip_name(file: InputFile) -> str:
    return f"clips/{file.sha256}{posixpath.splitext(file.path)[1].lower()}"


def listening_files(trials: Sequence[Trial]) -> tuple[str, dict[str, InputFile]]:
    """The page, and the clips by the names that it uses."""
    clips: dict[str, InputFile] = {}
    shown = []
    for trial in trials:
        files = {"first": trial.first.files["audio"], "second": trial.second.files["audio"], "original": trial.original}
        clips |= {_clip_name(file): file for file in files.values() if file}
        utterance = trial.first.utterance
        sounds = {side: file and {"address": _clip_name(file), "sha256": file.sha256} for side, file in files.items()}
        shown.append({"id": utterance.id, "text": utterance.text, "language": utterance.language, **sounds})
    return template("listen.html").render(test={"key": sha256_json(shown), "trials": shown}), clips
