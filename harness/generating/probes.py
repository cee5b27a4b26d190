"""Finds out, before a run, whether the seed and the given audio have any effect. Servers drop unknown fields."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.bundle.generation import SEED_LIMIT, Effect
from harness.errors import OutOfReach
from harness.generating.attempts import Answer, ask_once, ask_until_answered
from harness.generating.clips import Speech
from harness.generating.jobs import Job
from harness.generating.lists import GIVEN_FILES
from harness.generating.server import KEY_VARIABLE
from harness.generating.synthesiser import AttemptFailed, Failure, SpeechRequest, Synthesiser

PROBE_ID = "speech-harness-probe"
"""The ID of every request whose audio is thrown away."""

_REJECTIONS = (Failure.REFUSED, Failure.SYSTEM_ERROR)
_NOTES: dict[tuple[str, Effect], str] = {
    ("seed", "no-effect"): "The seed has no effect on this system, so --seed does not decide its audio.",
    ("seed", "not-repeatable"): (
        "The same seed gave different audio twice: the system ignores the seed, or has other randomness. "
        "Nobody can replay this run's clips."
    ),
    ("seed", "unknown"): "Whether the seed has an effect could not be tested.",
    ("prompt", "no-effect"): "The voice prompt has no effect on this system, so SIM will not measure voice cloning.",
    ("prompt", "unknown"): "Whether the voice prompt has an effect could not be tested.",
    ("source", "no-effect"): "The source audio has no effect on this system, so it is not editing it.",
    ("source", "unknown"): "Whether the source audio has an effect could not be tested.",
}


@dataclass(frozen=True)
class Baseline:
    """A request that the system is known to speak."""

    request: SpeechRequest
    speech: Speech


def notes_on(effects: dict[str, Effect]) -> list[str]:
    return [_NOTES[finding] for finding in effects.items() if finding in _NOTES]


def effects_of_what_is_not_sent(jobs: Sequence[Job], receives: Sequence[str]) -> dict[str, Effect]:
    """These need no test."""
    effects: dict[str, Effect] = {}
    if "seed" not in receives:
        effects["seed"] = "no-effect"
    for kind in GIVEN_FILES:
        if kind not in receives and any(getattr(job.request, kind) for job in jobs):
            effects[kind] = "no-effect"
    return effects


def not_admitted(failed: AttemptFailed) -> OutOfReach:
    return OutOfReach(f"Stopped, since {failed.detail}\nCheck --server, --option model=NAME and {KEY_VARIABLE}.")


class Prober:
    """Its requests have an ID and seeds that no row has, and their audio is never kept."""

    def __init__(self, system: Synthesiser, jobs: Sequence[Job], scratch: Path) -> None:
        self._system = system
        self._jobs = [job for job in jobs if not job.missing_file(system.receives)]
        self._scratch = scratch
        self.requests = 0

    def ask(self, request: SpeechRequest) -> Answer:
        self.requests += 1
        return ask_until_answered(lambda: ask_once(self._system, replace(request, id=PROBE_ID), self._scratch))

    def find_baseline(self) -> Baseline | None:
        """One row may be beyond the system, so the middle and the last are tried too."""
        places = (0, len(self._jobs) // 2, len(self._jobs) - 1) if self._jobs else ()
        for place in dict.fromkeys(places):
            request = _with_next_seed(self._jobs[place].request)
            answer = self.ask(request)
            if answer.speech:
                return Baseline(request, answer.speech)
            if answer.failed and answer.failed.failure is Failure.NOT_ADMITTED:
                raise not_admitted(answer.failed)
        return None

    def effects(self, baseline: Baseline | None) -> dict[str, Effect]:
        kinds = [kind for kind in GIVEN_FILES if any(getattr(job.request, kind) for job in self._jobs)]
        tested = [name for name in ("seed", *kinds) if name in self._system.receives]
        effects: dict[str, Effect] = dict.fromkeys(tested, "unknown")
        again = self.ask(baseline.request).speech if baseline and tested else None
        if baseline is None or again is None:
            return effects
        is_repeatable = again.has_same_samples_as(baseline.speech)
        for name in tested:
            if name != "seed":
                effects[name] = self._effect_of_file(name, baseline, is_repeatable)
            elif is_repeatable:
                effects[name] = self._effect_of_change(_with_next_seed(baseline.request), baseline)
            else:
                effects[name] = "not-repeatable"
        return effects

    def _effect_of_change(self, changed: SpeechRequest, baseline: Baseline) -> Effect:
        speech = self.ask(changed).speech
        if speech is None:
            return "unknown"
        return "no-effect" if speech.has_same_samples_as(baseline.speech) else "effect"

    def _effect_of_file(self, kind: str, baseline: Baseline, is_repeatable: bool) -> Effect:
        """Only the audio changes, since a transcript could have an effect where the audio has none."""
        own_path = getattr(baseline.request, kind)
        if own_path is None:
            return "unknown"
        hashes = {getattr(job.request, kind): getattr(job, f"{kind}_sha256") for job in self._jobs}
        other_path = next((path for path in hashes if path and hashes[path] != hashes[own_path]), None)
        if is_repeatable and other_path:
            effect = self._effect_of_change(_with_file(baseline.request, kind, other_path), baseline)
            if effect != "unknown":
                return effect
        # Where no two replies are alike, a difference shows nothing. But only a system that never decodes the file
        # can speak when the file is not audio.
        not_audio = self._scratch / "not-audio.wav"
        not_audio.write_text("This file tests whether the system reads it.\n")
        answer = self.ask(_with_file(baseline.request, kind, str(not_audio)))
        if answer.speech:
            has_changed = is_repeatable and not answer.speech.has_same_samples_as(baseline.speech)
            return "effect" if has_changed else "no-effect"
        return "effect" if answer.attempt.outcome in _REJECTIONS else "unknown"


def _with_next_seed(request: SpeechRequest) -> SpeechRequest:
    return replace(request, seed=(request.seed + 1) % SEED_LIMIT)


def _with_file(request: SpeechRequest, kind: str, path: str) -> SpeechRequest:
    return replace(request, prompt=path) if kind == "prompt" else replace(request, source=path)
