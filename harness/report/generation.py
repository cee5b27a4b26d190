"""A bundle's generation records for a paper: the settings and the speed, both as the author's own word."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from harness.bundle.contents import Facts
from harness.bundle.generation import Generation, Percentiles, Speed, speed_of

_PLAIN_WORD = re.compile(r"[\w.+/-]*\w")


@dataclass(frozen=True)
class GenerationRun:
    """What one folder that `generate` wrote gave to a bundle."""

    system: str
    sets: str  # Empty if it gave all of the system's audio.
    generation: Generation

    @property
    def name(self) -> str:
        return f"{self.system} ({self.sets})" if self.sets else self.system

    @property
    def speed(self) -> Speed | None:
        return speed_of(self.generation)


def generation_runs(facts: Facts) -> list[GenerationRun]:
    """A system's sets are joined where they were generated together."""
    sets_by_run: dict[tuple[str, str], dict[str | None, Generation]] = {}
    for each in facts.generations:
        how = each.generation.model_dump_json(exclude={"rows"})
        sets_by_run.setdefault((each.system, how), {})[each.set] = each.generation
    runs = []
    for (system, _), by_set in sets_by_run.items():
        rows = [row for generation in by_set.values() for row in generation.rows]
        joined = next(iter(by_set.values())).model_copy(update={"rows": rows})
        has_every_set = len(by_set) == len(facts.provenance.sets)
        runs.append(GenerationRun(system, "" if has_every_set else ", ".join(map(str, by_set)), joined))
    return runs


def significant(value: float) -> str:
    """Three digits, since a real-time factor can be 0.004 or 40."""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def speed_text(speed: Speed) -> str:
    figures = [f"real-time factor (RTF) {_percentiles_text(speed.real_time_factor, '')}"]
    if speed.first_audio_seconds:
        figures.append(f"time to first audio {_percentiles_text(speed.first_audio_seconds, ' s')}")
    return f"{' and '.join(figures)}, over {speed.method}"


def _percentiles_text(percentiles: Percentiles, unit: str) -> str:
    median = f"{significant(percentiles.median)}{unit}"
    if percentiles.p95 is None:
        return f"{median} (median)"
    return f"{median} (median; 95th percentile {significant(percentiles.p95)}{unit})"


def settings_text(generation: Generation) -> str:
    settings = generation.settings
    system = f"{quoted(settings.system)}, " if settings.system else ""
    options = f"the options {pairs_text(settings.options)}" if settings.options else "no options"
    return f"{system}the seed {settings.seed} and {options}"


def pairs_text(pairs: Mapping[str, object]) -> str:
    return ", ".join(f"{quoted(name)} {quoted(value)}" for name, value in pairs.items())


def quoted(value: object) -> str:
    """Anything but a plain word is quoted, so that an author's text cannot pass for a sentence of ours."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if _PLAIN_WORD.fullmatch(text):
        return text
    inside = re.sub("[“”„‟]", '"', text)
    return f"“{inside}”"
