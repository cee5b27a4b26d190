"""Making, saving, loading, signing and merging bundles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.archive import Files, id_of, read_files, require_free, sealed, write_folder, zipped
from harness.bundle.contents import Contents, parse_contents
from harness.bundle.integrity import covered
from harness.bundle.keys import key_id, read_private_key, require_signer_name
from harness.bundle.merge import merge_shards
from harness.bundle.provenance import Provenance
from harness.bundle.signatures import Signer, make_signature, signature_path
from harness.bundle.totals import derive_results
from harness.errors import BadInput
from harness.files import write_atomically
from harness.inputs.manifest import Manifest
from harness.inputs.ratings import Rating
from harness.report.page import render_report
from harness.rows import Row, flag_duplicates
from harness.workflows.request import PathLike
from harness.workflows.verifying import verify_files


@dataclass(frozen=True)
class Bundle(Contents):
    files: Files

    @property
    def id(self) -> str:
        return id_of(self.files)

    def value(self, metric: str, system: str | None = None, language: str | None = None) -> float | None:
        """One total. The system may be left out if there is one; with no language, it is over all of them."""
        cells = [c for c in self.results.cells if c.metric == metric and system in (None, c.system)]
        cells = [c for c in cells if c.language == (language or cells[-1].language)]
        if len(cells) != 1:
            raise BadInput(f"{len(cells)} totals match. Name a metric, a system and a language that the bundle has.")
        return cells[0].value


def assemble(
    manifest_text: str, manifest: Manifest, rows: Sequence[Row], ratings: Sequence[Rating], provenance: Provenance
) -> Bundle:
    contents = Contents(manifest_text, manifest, rows, ratings, derive_results(rows, ratings, provenance), provenance)
    return Bundle(**vars(contents), files=sealed(contents.to_files(render_report(contents))))


def opened(files: Files) -> Bundle:
    """For files that this code has just made."""
    return Bundle(**vars(parse_contents(covered(files))), files=files)


def save(bundle: Bundle, out: PathLike, force: bool = False) -> Bundle:
    write_folder(bundle.files, Path(out), force)
    return bundle


def load(path: PathLike) -> Bundle:
    """Read a bundle's folder or zip. Raises `CheckFailed` unless it passes `verify`."""
    files = read_files(Path(path))
    verification, contents = verify_files(files)
    verification.require_passed(path)
    if contents is None:
        raise BadInput(f"{path} is the record of an audit. Give a bundle of results.")
    return Bundle(**vars(contents), files=files)


def sign(path: PathLike, key: PathLike, passphrase: str | Callable[[], str] = "") -> Signer:
    """Add a signature to a bundle or an audit record that passes `verify`. The key file's name names the signer."""
    target, name = Path(path), require_signer_name(Path(key).name.removesuffix(".key"))
    private = read_private_key(Path(key), passphrase if callable(passphrase) else lambda: passphrase)
    files = read_files(target)
    verification, contents = verify_files(files)
    verification.require_passed(path)
    signer = Signer(name=name, key_id=key_id(private.public_key()))
    if signer in verification.signers:
        return signer
    if any(other.name.casefold() == name.casefold() for other in verification.signers):
        raise BadInput(f"{path} already has a signature by another key named {name}. Rename your key file.")
    about = {"fingerprint": contents.results.fingerprint} if contents else {"audit": verification.summary}
    signature = make_signature(id_of(files), name, private, about)
    if target.is_dir():
        write_atomically(target / signature_path(name), signature)
    else:
        write_atomically(target, zipped({**files, signature_path(name): signature}))
    return signer


def merge(shards: Sequence[PathLike], out: PathLike | None = None, *, force: bool = False) -> Bundle:
    """Join the shards of one run into the bundle that a single process would have written."""
    if out is not None:
        require_free(Path(out), force)
    if not shards or len(set(map(str, shards))) < len(shards):
        raise BadInput("A shard is given twice, or none is given. Name each shard once.")
    loaded = {str(path): load(path) for path in shards}
    rows, provenance = merge_shards(loaded)
    first = next(iter(loaded.values()))
    bundle = assemble(first.manifest_text, first.manifest, flag_duplicates(rows), (), provenance)
    return bundle if out is None else save(bundle, out, force)
