"""The A/B listening page. Neither it nor its files' names, formats or tags say which system made a clip."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.bundle.manifest import ExclusionIndex
from harness.bundle.rules.tables import PREFERENCE
from harness.files import sha256_json
from harness.inputs.dataset import UnscoredRow
from harness.inputs.input_files import InputFile
from harness.inputs.playable import playable
from harness.report.page import TEMPLATES, as_script_data, filled

PAGE = "index.html"

_GIVEN = {"source": "The recording before the edit", "prompt": "The voice prompt"}
_RATES = (16_000, 24_000, 48_000)


@dataclass(frozen=True)
class Trial:
    first: UnscoredRow
    second: UnscoredRow

    @property
    def given_kind(self) -> str | None:
        """Of what the systems were given."""
        return next((kind for kind in _GIVEN if kind in self.first.files and not self.first.files[kind].fault), None)


def make_trials(rows: Sequence[UnscoredRow], exclusions: ExclusionIndex, seed: int) -> tuple[list[Trial], list[str]]:
    """Every pair of systems' first takes, shuffled, with each system first half of the time; and what was left out."""
    by_utterance: dict[tuple[str | None, str], list[UnscoredRow]] = defaultdict(list)
    for row in (row for row in rows if row.take == 1):
        by_utterance[row.set, row.utterance.id].append(row)
    by_pair: dict[tuple[str, str], list[tuple[UnscoredRow, UnscoredRow]]] = defaultdict(list)
    left_out = []
    for own in by_utterance.values():
        sounds, usable = [row.files["audio"].samples_sha256 for row in own], []
        for row in own:
            audio, utterance = row.files["audio"], row.utterance
            why = (
                exclusions.reason_for(row.system, row.set, utterance.language, utterance.id, PREFERENCE) or audio.fault
            )
            if why or sounds.count(audio.samples_sha256) > 1:
                left_out.append(f"{audio.location!s}: {why or 'the same as another system gave'}")
            else:
                usable.append(row)
        for a, b in itertools.combinations(usable, 2):
            by_pair[a.system, b.system].append((a, b))
    draws, trials = random.Random(seed), []
    for pairs in by_pair.values():
        draws.shuffle(pairs)
        turn = draws.randrange(2)
        trials += [Trial(*(pair if (index + turn) % 2 else pair[::-1])) for index, pair in enumerate(pairs)]
    draws.shuffle(trials)
    return trials, left_out


def listening_files(trials: Sequence[Trial], test: str) -> Iterator[tuple[str, bytes]]:
    """The clips, all at one rate, and then the page."""
    clips: dict[str, InputFile] = {}

    def entered(file: InputFile) -> dict[str, str | None]:
        clips[address := f"clips/{file.sha256}.wav"] = file
        return {"address": address, "sha256": file.sha256}

    shown = []
    for trial in trials:
        utterance, kind = trial.first.utterance, trial.given_kind
        sides = {"first": entered(trial.first.files["audio"]), "second": entered(trial.second.files["audio"])}
        given = kind and {**entered(trial.first.files[kind]), "label": _GIVEN[kind]}
        shown.append(
            {"id": utterance.id, "text": utterance.text, "language": utterance.language, "given": given, **sides}
        )
    highest = max(file.rate or 0 for file in clips.values())
    rate = next((rate for rate in _RATES if rate >= highest), _RATES[-1])
    for address, file in clips.items():
        yield address, playable(file, rate)
    parts = {
        "test": as_script_data({"id": test, "key": sha256_json(shown), "trials": shown}),
        "script": (TEMPLATES / "listen.js").read_bytes().decode(),
    }
    yield PAGE, filled("listen.html", parts).encode()
