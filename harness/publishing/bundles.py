"""Assembling, saving, loading and verifying bundles."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

from harness.arguments import PathLike, as_list, as_path
from harness.bundle import contents as c
from harness.bundle import verification
from harness.bundle.archive import Archive, Files, id_of, read_archive
from harness.bundle.derivation import derive_results
from harness.bundle.listening import ListeningFile
from harness.bundle.origins import GenerationFile
from harness.bundle.parts import parts_used
from harness.bundle.provenance import BUNDLE_FORMAT
from harness.bundle.verification import Verification, verify_archive
from harness.errors import BadInput
from harness.progress import QUIET, Progress
from harness.publishing.folders import sealed, write_folder
from harness.publishing.soundness import require_sound
from harness.records import Record
from harness.report.page import render_report


@dataclass(frozen=True)
class Bundle(c.Contents):
    _: KW_ONLY
    files: Files  # As they are stored, also for format 1.

    @property
    def id(self) -> str:
        return id_of(self.files)

    def value(
        self, metric: str, system: str | None = None, language: str | None = None, set: str | None = None
    ) -> float | None:
        """One total. The system and the set may be left out if there is one; with no language, it is over all."""
        cells = [cell for cell in self.results.cells if cell.metric == metric]
        cells = [cell for cell in cells if system in (None, cell.system) and set in (None, cell.set)]
        if language is None:  # A system's last cell in a set is its total there.
            cells = list({(cell.system, cell.against, cell.set): cell for cell in cells}.values())
        else:
            cells = [cell for cell in cells if cell.language == language]
        if len(cells) != 1:
            raise BadInput(f"{len(cells)} totals match. Name a metric, system, language and set that the bundle has.")
        return cells[0].value


BundleLike = Bundle | PathLike


def document(record: Record) -> bytes:
    return f"{record.model_dump_json(indent=2)}\n".encode()


def _lines(records: Sequence[Record]) -> bytes:
    return "".join(f"{record.model_dump_json()}\n" for record in records).encode()


def assemble(facts: c.Facts) -> Bundle:
    """In today's format, whatever format the facts were read from."""
    provenance = facts.provenance.model_copy(update={"format": BUNDLE_FORMAT, "parts": parts_used(facts)})
    facts = replace(facts, provenance=provenance)
    contents = c.Contents(**vars(facts), results=derive_results(facts))
    files = {
        c.MANIFEST: facts.manifest_text.encode(),
        c.ROWS: _lines(facts.rows),
        c.RESULTS: document(contents.results),
        c.PROVENANCE: document(facts.provenance),
        c.REPORT: render_report(contents),
    }
    if facts.ratings:
        files[c.RATINGS] = _lines(facts.ratings)
    if facts.generations:
        files[c.GENERATION] = document(GenerationFile(generations=list(facts.generations)))
    if facts.listening:
        files[c.LISTENING] = document(ListeningFile(tests=list(facts.listening)))
    return Bundle(**vars(contents), files=sealed(files))


def save(bundle: Bundle, out: PathLike | None, force: bool = False, progress: Progress = QUIET) -> Bundle:
    """With no `out`, the bundle stays in memory."""
    if out is not None:
        write_folder(bundle.files, as_path(out, "--out"), force, progress)
    return bundle


def opened(archive: Archive, name: PathLike) -> Bundle:
    _, contents = require_sound(archive, name)
    if contents is None:
        raise BadInput(f"{name} is the record of an audit. Give a bundle of results.")
    return Bundle(**vars(contents), files=archive.files)


def load(path: BundleLike) -> Bundle:
    """Read a bundle's folder or zip. Raises unless it passes `verify`."""
    return path if isinstance(path, Bundle) else opened(read_archive(as_path(path, "A bundle")), path)


def verify(path: BundleLike, keys: Sequence[PathLike] | PathLike = ()) -> Verification:
    """Check a bundle or an audit record. It must be signed by each of these public keys."""
    if isinstance(path, Bundle):
        return verify_archive(Archive(path.files, [], ""), verification.key_ids(as_list(keys)))[0]
    return verification.verify(as_path(path, "A bundle"), as_list(keys))
