"""Fills a data folder with the LEMAS authors' files."""

from collections.abc import Iterable
from pathlib import Path

from harness.bundle.rules.tables import PROTOCOLS
from harness.download import DownloadFailed, download
from harness.errors import BadInput, CheckFailed, OutOfReach
from harness.files import SHIPPED, sha256_file
from harness.inputs import lemas_data
from harness.inputs.checksums import read_checksums
from harness.progress import QUIET, Progress
from harness.writing import write_atomically

DEMO_ADDRESS = (
    "https://raw.githubusercontent.com/LEMAS-Project/LEMAS-Project/"
    "cdc27ee8075d27ff7e22064febdfed043ff248a7/audios/tts_examples"
)


def folder_below(folder: Path, name: str) -> Path:
    return next((path for path in (folder / name, folder / "audios" / name) if path.is_dir()), folder)


def put_file(data: bytes, path: Path) -> None:
    """Outputs may already have been made from what is there."""
    if not path.exists():
        write_atomically(path, data)
    elif path.read_bytes() != data:
        raise BadInput(f"{path} exists with other contents. Choose another --out, or remove it.")


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise OutOfReach(f"{path}: missing. Give --from a whole copy of the LEMAS files.")
    return path.read_bytes()


def lay_out_benchmark(source: Path, target: Path, seed: int, rows: int | None) -> Iterable[lemas_data.ListRow]:
    drawn = lemas_data.draw_utterances(source / "metadata.jsonl", PROTOCOLS["lemas/1"].languages, seed)
    for utterance in drawn:
        put_file(_read(source / utterance["file_name"]), target / lemas_data.prompt_path(utterance))
    return lemas_data.crossed_rows(drawn, rows)


def lay_out_edits(source: Path, target: Path) -> Iterable[lemas_data.ListRow]:
    rows = list(lemas_data.edit_rows(source))
    if not rows:
        raise BadInput(f"{source} has no gt/*.txt. Give --from the folder edit_examples.")
    for path in sorted(path for suffix in ("wav", "mp3") for path in source.glob(f"*/*.{suffix}")):
        put_file(path.read_bytes(), target / path.relative_to(source))
    return rows


def lay_out_demo(source: Path | None, target: Path, progress: Progress) -> Iterable[lemas_data.ListRow]:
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
