"""The listening page and its clips. Neither their names, formats nor tags say which system made a clip."""

import difflib
import itertools
import math
import random
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from harness.bundle.listening import KINDS, AttentionCheck, Design, Levelling
from harness.files import sha256_json
from harness.inputs.audio import Samples, decode
from harness.inputs.input_files import InputFile
from harness.inputs.loudness import TARGET_LUFS, Level, level_of
from harness.inputs.playable import as_wav, playable_samples
from harness.report.listening_design import TestPlan, Trial
from harness.report.page import TEMPLATES, as_script_data, filled

PAGE = "index.html"
LINKS = "links.txt"
LEVELS = "levels.tsv"

_GIVEN_LABELS = {"source": "The recording before the edit", "prompt": "The voice prompt"}
_CHOICES = {
    "preference": {0: "A, clearly", 25: "A, slightly", 50: "No preference", 75: "B, slightly", 100: "B, clearly"},
    "mos": {1: "Bad", 2: "Poor", 3: "Fair", 4: "Good", 5: "Excellent"},
    "cmos": {
        -3: "A, much more",
        -2: "A, more",
        -1: "A, slightly more",
        0: "About the same",
        1: "B, slightly more",
        2: "B, more",
        3: "B, much more",
    },
    "smos": {1: "Not at all", 2: "Slightly", 3: "Moderately", 4: "Very", 5: "Extremely"},
}
_RATES = (16_000, 24_000, 48_000)
_NOISE_OVER_SPEECH = 3.0  # In amplitude, about 10 dB.
_SCRIPTS_WITHOUT_SPACES = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"[{_SCRIPTS_WITHOUT_SPACES}]|(?:[^\W{_SCRIPTS_WITHOUT_SPACES}]|[\u0300-\u036f\u0900-\u097f])+|.", re.DOTALL
)

Shown = dict[str, Any]


def listening_files(plan: TestPlan) -> Iterator[tuple[str, bytes]]:
    """The clips, all at one rate, and then the page."""
    clips = _Clips()
    draws = random.Random(plan.options.seed)
    trials = _shown_trials(plan, clips, draws)
    checks = [_shown_check(check, draws.choice(plan.trials), plan, clips) for check in plan.checks]

    levels = {}
    for address, samples in clips.samples():
        if plan.options.level:
            levels[address] = level_of(samples, clips.rate)
            samples = samples * levels[address].gain
        yield address, as_wav(samples, clips.rate)
    levelling = None
    if plan.options.level:
        of_speech = [level for address, level in levels.items() if address not in clips.with_noise]
        quieter = sum(not level.reaches_the_target for level in of_speech)
        levelling = Levelling(lufs=TARGET_LUFS, clips=len(of_speech), quieter=quieter)
        yield LEVELS, _levels_table(levels)

    design = Design(
        kind=plan.options.kind,
        question=plan.question,
        seed=plan.options.seed,
        drawn=plan.drawn,
        trials=len(trials),
        trials_sha256=sha256_json([trials, checks]),
        per_listener=plan.per_listener,
        links=plan.links,
        levelling=levelling,
        checks=plan.checks,
        most_failed_checks=plan.options.most_failed_checks,
    )
    if plan.links > 1:
        yield LINKS, "".join(f"{PAGE}?link={number}\n" for number in range(1, plan.links + 1)).encode()
    data = {
        "id": design.id,
        "design": design.model_dump(mode="json"),
        "choices": list(_CHOICES[design.kind].items()),
        "trials": trials,
        "checks": checks,
    }
    scripts = [(TEMPLATES / name).read_bytes().decode() for name in ("listen_answers.js", "listen.js")]
    yield PAGE, filled("listen.html", {"test": as_script_data(data), "script": "\n".join(scripts)}).encode()


def _levels_table(levels: dict[str, Level]) -> bytes:
    lines = ["clip\tlufs_before\tgain_db\n"]
    for address, level in sorted(levels.items()):
        before = "" if level.lufs is None else f"{level.lufs:.2f}"
        lines.append(f"{address}\t{before}\t{20 * math.log10(level.gain):.2f}\n")
    return "".join(lines).encode()


class _Clips:
    """The files that the page plays, by their addresses."""

    def __init__(self) -> None:
        self._files: dict[str, InputFile] = {}
        self.with_noise: set[str] = set()

    def entered(self, file: InputFile, with_noise: bool = False) -> Shown:
        name = sha256_json([file.sha256, "noise"]) if with_noise else file.sha256
        address = f"clips/{name}.wav"
        self._files[address] = file
        if with_noise:
            self.with_noise.add(address)
        return {"address": address, "sha256": name}

    @cached_property
    def rate(self) -> int:
        """Once every clip has been entered."""
        highest = max(file.rate or 0 for file in self._files.values())
        return next((rate for rate in _RATES if rate >= highest), _RATES[-1])

    def samples(self) -> Iterator[tuple[str, Samples]]:
        """By address, so that the files' times do not show the systems' order."""
        for address in sorted(self._files):
            samples = playable_samples(decode(self._files[address].read()), self.rate)
            yield address, _buried_in_noise(samples) if address in self.with_noise else samples


def _buried_in_noise(samples: Samples) -> Samples:
    """Chopped up too, so that nobody could call it natural. It is no louder than the speech was."""
    power = float(np.sqrt(np.mean(np.square(samples))))
    noise = np.random.default_rng(0).normal(0, 1, len(samples))
    pieces = np.array_split(samples * noise * _NOISE_OVER_SPEECH + samples + power * noise, 40)
    mixed = np.concatenate([piece * (number % 3 > 0) for number, piece in enumerate(pieces)])
    return np.asarray(np.clip(mixed / (2 * _NOISE_OVER_SPEECH), -1, 1), np.float64)


def _shown_trials(plan: TestPlan, clips: _Clips, draws: random.Random) -> list[Shown]:
    """Pairs of the same systems in one language form a group, within which the page balances the sides."""
    groups: dict[object, tuple[int, bool]] = {}
    shown = []
    for trial in plan.trials:
        fields = _shown_row(trial, clips, plan.options.kind == "smos")
        sides = [clips.entered(clip) for clip in trial.clips]
        if len(sides) == 2:
            key = (trial.row.set, trial.row.utterance.language, trial.systems)
            fields["group"], is_turned = groups.setdefault(key, (len(groups), draws.random() < 0.5))
            fields["first"], fields["second"] = sides[::-1] if is_turned else sides
        else:
            fields["first"] = sides[0]
        shown.append(fields)
    return shown


def _shown_row(trial: Trial, clips: _Clips, is_about_the_voice: bool) -> Shown:
    utterance = trial.row.utterance
    source_parts, parts = edited_parts(utterance.source_text or utterance.text, utterance.text)
    if is_about_the_voice:
        parts = []  # The words do not matter, and the check that plays the prompt twice must look like any trial.
    fields: Shown = {"set": trial.row.set, "id": utterance.id, "language": utterance.language, "text": parts}
    if trial.given and trial.given_kind:
        fields["given"] = clips.entered(trial.given) | {"label": _GIVEN_LABELS[trial.given_kind]}
        if trial.given_kind == "source" and utterance.source_text and not is_about_the_voice:
            fields["given"]["text"] = source_parts
    return fields


def _shown_check(check: AttentionCheck, like: Trial, plan: TestPlan, clips: _Clips) -> Shown:
    """It looks like the trial that it is made from."""
    kind = plan.options.kind
    fields = _shown_row(like, clips, kind == "smos")
    sides = [clips.entered(clip) for clip in like.clips]
    if check.method == "instruction":
        choice = _CHOICES[kind][check.accepted[0]]
        fields |= {"text": [[f"This one checks your attention. Whatever you hear, choose “{choice}”.", False]]}
        fields |= {"language": "en", "isInstruction": True}
    elif check.method == "noise":
        sides = [clips.entered(like.clips[0], with_noise=True), sides[0]]
    elif like.given:
        sides = [clips.entered(like.given)]
    fields["first"] = sides[0]
    if KINDS[kind].compares_two:
        fields["second"] = sides[1]
    return fields


def edited_parts(before: str, after: str) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
    """Both texts in pieces, each with whether the edit changed it. Case and punctuation are no edit."""
    if before == after:
        return [(before, False)], [(after, False)]
    tokens = [_TOKEN.findall(text) for text in (before, after)]
    places = [[place for place, token in enumerate(own) if token[0].isalnum()] for own in tokens]
    words = [[own[place].casefold() for place in own_places] for own, own_places in zip(tokens, places, strict=True)]
    edited: tuple[set[int], set[int]] = (set(), set())
    for tag, *bounds in difflib.SequenceMatcher(None, words[0], words[1], autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        for side, (start, end) in enumerate([bounds[:2], bounds[2:]]):
            if start == end:  # Where words were only taken out or put in, those on either side mark the place.
                start, end = max(start - 1, 0), end + 1
            if span := places[side][start:end]:
                edited[side].update(range(span[0], span[-1] + 1))
    return _joined(tokens[0], edited[0]), _joined(tokens[1], edited[1])


def _joined(tokens: list[str], edited: set[int]) -> list[tuple[str, bool]]:
    runs = itertools.groupby(enumerate(tokens), key=lambda placed: placed[0] in edited)
    return [("".join(token for _, token in run), is_edited) for is_edited, run in runs]
