"""`prepare`: lay out a benchmark's list and audio in a data folder."""

import json
from collections.abc import Iterable
from pathlib import Path

from harness.arguments import PathLike
from harness.errors import BadInput, OutOfReach
from harness.files import SHIPPED
from harness.inputs import lemas_data
from harness.inputs.lemas_folders import (
    folder_below,
    lay_out_benchmark,
    lay_out_demo,
    lay_out_edits,
    put_file,
)
from harness.inputs.lemas_manifests import reproduction_manifests
from harness.inputs.manifests import read_manifest
from harness.progress import QUIET, Progress

BENCHMARKS = ("lemas", "lemas-demo", "lemas-edit")


def prepare(
    benchmark: str,
    out: PathLike,
    *,
    folder: PathLike | None = None,
    seed: int = 0,
    rows: int | None = None,
    system: str | None = None,
    progress: Progress = QUIET,
) -> Path:
    """Fill `out` for the shipped manifest of this name, from a local `folder`. Returns the list's path.

    For `lemas`, `rows` takes a balanced part of the list, and `system` names the one of the paper's systems that is
    to be generated. With either, `out` also gets manifests of its own.
    """
    if benchmark not in BENCHMARKS:
        raise BadInput(f"There is nothing to prepare for {benchmark}. Give one of: {', '.join(BENCHMARKS)}.")
    own_manifests = {}
    if rows is not None or system is not None:
        if benchmark != "lemas":
            raise BadInput("--rows and --system go with the benchmark lemas.")
        own_manifests = reproduction_manifests(rows, system)
    source, target = None if folder is None else Path(folder), Path(out)
    if source is not None and not source.is_dir():
        raise OutOfReach(f"{source}: no such folder. Give --from your copy of the LEMAS files.")
    listed: Iterable[lemas_data.ListRow]
    if benchmark == "lemas-demo":
        listed = lay_out_demo(source and folder_below(source, "tts_examples"), target, progress)
    elif source is None:
        needed = (
            "the dataset LEMAS-Project/LEMAS-Dataset-eval" if benchmark == "lemas" else "the authors' edit_examples"
        )
        raise BadInput(f"prepare {benchmark} needs --from DIR, a local copy of {needed}.")
    elif benchmark == "lemas":
        listed = lay_out_benchmark(folder_below(source, "eval"), target, seed, rows)
    else:
        listed = lay_out_edits(folder_below(source, "edit_examples"), target)
    path = target / read_manifest(SHIPPED / "manifests" / f"{benchmark}.yaml").manifest.lists[None].utterances
    put_file("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in listed).encode(), path)
    for name, text in own_manifests.items():
        put_file(text.encode(), target / name)
    return path
