"""`prepare`: lay out a benchmark's list and audio in a data folder."""

import json
from collections.abc import Iterable
from pathlib import Path

from harness.arguments import PathLike
from harness.bundle.rules.tables import PROTOCOLS
from harness.download import DownloadFailed, download
from harness.errors import BadInput, CheckFailed, OutOfReach
from harness.files import SHIPPED, sha256_file
from harness.inputs import lemas_data
from harness.inputs.checksums import read_checksums
from harness.inputs.lemas_manifests import reproduction_manifests
from harness.inputs.manifests import read_manifest
from harness.progress import QUIET, Progress
from harness.writing import write_atomically

BENCHMARKS = ("lemas", "lemas-demo", "lemas-edit")
DEMO_ADDRESS = (
    "https://raw.githubusercontent.com/LEMAS-Project/LEMAS-Project/"
    "cdc27ee8075d27ff7e22064febdfed043ff248a7/audios/tts_examples"
)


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
        listed = _demo(source and _below(source, "tts_examples"), target, progress)
    elif source is None:
        needed = (
            "the dataset LEMAS-Project/LEMAS-Dataset-eval" if benchmark == "lemas" else "the authors' edit_examples"
        )
        raise BadInput(f"prepare {benchmark} needs --from DIR, a local copy of {needed}.")
    elif benchmark == "lemas":
        listed = _benchmark(_below(source, "eval"), target, seed, rows)
    else:
        listed = _edits(_below(source, "edit_examples"), target)
    path = target / read_manifest(SHIPPED / "manifests" / f"{benchmark}.yaml").manifest.lists[None].utterances
    _put("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in listed).encode(), path)
    for name, text in own_manifests.items():
        _put(text.encode(), target / name)
    return path


def _below(folder: Path, name: str) -> Path:
    return next((path for path in (folder / name, folder / "audios" / name) if path.is_dir()), folder)


def _put(data: bytes, path: Path) -> None:
    """Outputs may already have been made from what is there."""
    if not path.exists():
        write_atomically(path, data)
    elif path.read_bytes() != data:
        raise BadInput(f"{path} exists with other contents. Choose another --out, or remove it.")


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise OutOfReach(f"{path}: missing. Give --from a whole copy of the LEMAS files.")
    return path.read_bytes()


def _benchmark(source: Path, target: Path, seed: int, rows: int | None) -> Iterable[lemas_data.ListRow]:
    drawn = lemas_data.draw_utterances(source / "metadata.jsonl", PROTOCOLS["lemas/1"].languages, seed)
    for utterance in drawn:
        _put(_read(source / utterance["file_name"]), target / lemas_data.prompt_path(utterance))
    return lemas_data.crossed_rows(drawn, rows)


def _edits(source: Path, target: Path) -> Iterable[lemas_data.ListRow]:
    rows = list(lemas_data.edit_rows(source))
    if not rows:
        raise BadInput(f"{source} has no gt/*.txt. Give --from the folder edit_examples.")
    for path in sorted(path for suffix in ("wav", "mp3") for path in source.glob(f"*/*.{suffix}")):
        _put(path.read_bytes(), target / path.relative_to(source))
    return rows


def _demo(source: Path | None, target: Path, progress: Progress) -> Iterable[lemas_data.ListRow]:
    pinned = read_checksums(SHIPPED / "manifests" / "lemas-demo.sha256")
    published = {name: digest for name, digest in pinned.items() if "/" in name}  # All but our own list.
    with progress.stage("Fetching the demo clips", len(published)) as advance:
        for name, digest in published.items():
            path = target / name
            if not (path.is_file() and sha256_file(path) == digest):
                _obtain(name, digest, source, path)
            advance(1)
    return lemas_data.demo_rows(target, [name for name in published if name.endswith(".txt")])


def _obtain(name: str, digest: str, source: Path | None, path: Path) -> None:
    origin = source / name if source else f"{DEMO_ADDRESS}/{name}"
    partial = path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        partial.write_bytes(_read(source / name) if source else b"")
        if source is None:
            download(str(origin), partial, None, name, QUIET)
        if (found := sha256_file(partial)) != digest:
            raise CheckFailed(f"{origin} is not the published file: pinned {digest}, found {found}. Get it again.")
        partial.replace(path)
    except DownloadFailed as cause:
        raise OutOfReach(
            f"{origin} is out of reach: {cause}.\n"
            "Get the folder `audios` of github.com/LEMAS-Project/LEMAS-Project, and give it as --from (DATA= for make)."
        ) from None
    finally:
        partial.unlink(missing_ok=True)
