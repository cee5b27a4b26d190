"""Times whole runs through the command line, with real models: the first, and then the same again from the cache."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.clips import make_cases
from benchmarks.commands import empty_cache_in, time_command
from harness.cli.table import Table
from harness.cli.terminal import say_tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `speech-harness run`.")
    parser.add_argument("--clips", type=int, nargs="+", required=True)
    parser.add_argument("--source", type=Path, help="a folder of WAV files to vary; default: the sample")
    arguments, options = parser.parse_known_args()
    lines = []
    for count in arguments.clips:
        with tempfile.TemporaryDirectory() as scratch, empty_cache_in(Path(scratch)):
            make_cases(folder := Path(scratch, "job"), count, arguments.source, seed=count)
            words = ["run", folder / "paper.yaml", *options, "--out", folder / "bundle", "--force"]
            lines.append([str(count), *time_command(words), *time_command(words)])
    say_tables([Table(" ".join(options), ["Clips", "Seconds", "Peak MB", "Seconds again", "Peak MB again"], lines)])


if __name__ == "__main__":
    main()
