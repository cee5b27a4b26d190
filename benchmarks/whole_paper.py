"""Times a paper's evaluation through the command line: Seed-TTS's three lists, two systems and three takes."""

import argparse
import random
import shutil
import tempfile
from pathlib import Path

from benchmarks.clips import make_cases
from benchmarks.commands import empty_cache_in, time_command
from harness import api
from harness.cli.table import Table
from harness.cli.terminal import say_tables
from harness.inputs.manifests import read_manifest
from harness.inputs.utterances import read_list

_DISTINCT_CLIPS = 60  # The models hear each once; every file is still read, hashed and decoded.
_SYSTEMS, _TAKES = ("ours", "baseline"), 3


def lay_out(lists: Path, folder: Path) -> None:
    """`data` gets the lists and stand-in prompts, and `runs` the stand-in outputs."""
    cases, draws = make_cases(folder / "clips", _DISTINCT_CLIPS, None, seed=0), random.Random(0)

    def link(path: Path, clip: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.hardlink_to(clip)

    for name, spec in read_manifest("seed-tts").manifest.sets.items():
        path = folder / "data" / spec.utterances
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(lists / spec.utterances, path)
        for entry in read_list(path, spec.language, ("en", "zh"), compose=False).entries:
            link(path.parent / entry.paths["prompt"], draws.choice(cases).prompt)
            for system in _SYSTEMS:
                for take in range(_TAKES):
                    output = folder / "runs" / system / name / f"seed{take}" / f"{entry.utterance.id}.wav"
                    link(output, draws.choice(cases).audio)


def time_paper(folder: Path) -> Table:
    bundle, (key, public) = folder / "bundle", api.keygen(folder / "key")
    systems = [f"--system={name}={folder}/runs/{name}/{{set}}/seed*" for name in _SYSTEMS]
    inputs = ["--data", folder / "data", *systems]
    run = ["run", "seed-tts", *inputs, "--models", "small", "--out", bundle, "--force"]
    steps: dict[str, list[object]] = {
        "check": ["check", "seed-tts", *inputs],
        "run": run,
        "run, from the cache": run,
        "sign": ["sign", bundle, "--key", key],
        "export zip": ["export", bundle, "--format", "zip"],
        "verify": ["verify", f"{bundle}.zip", "--key", public],
        "export latex": ["export", bundle, "--format", "latex"],
        "compare": ["compare", f"{bundle}:baseline", f"{bundle}:ours"],
        "audit 20 rows": ["audit", f"{bundle}.zip", *inputs, "--sample", 20],
    }
    lines = [[name, *time_command(words)] for name, words in steps.items()]
    return Table(f"{len(api.load(bundle).rows):,} rows", ["Step", "Seconds", "Peak MB"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, help="a folder with seedtts_testset's en/ and zh/ lists")
    lists = parser.parse_args().lists
    with tempfile.TemporaryDirectory() as scratch, empty_cache_in(Path(scratch)):
        lay_out(lists, Path(scratch))
        say_tables([time_paper(Path(scratch))])


if __name__ == "__main__":
    main()
