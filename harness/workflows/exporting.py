"""`export`: files for people, outside a bundle."""

from collections.abc import Sequence
from pathlib import Path

from harness.arguments import Names, PathLike, as_list, as_path
from harness.bundle.archive import Files, read_archive
from harness.errors import BadInput
from harness.inputs.data_folder import DataFolder, absolute
from harness.locating.systems import parse_system_folders
from harness.progress import QUIET, Progress
from harness.publishing import export_targets
from harness.publishing.bundles import Bundle, BundleLike, load
from harness.publishing.seals import with_seal
from harness.publishing.soundness import require_sound
from harness.publishing.text_exports import TABLE_FORMATS, TEXT_FORMATS, text_export
from harness.report.page import render_report
from harness.report.paper_table import Digits
from harness.report.report_audio import report_audio
from harness.report.seed_tts_files import seed_tts_files

_DEFAULT_ENDINGS = {"zip": ".zip", "html": ".html", "seed-tts": "-seed-tts"}
_FORMATS = (*TEXT_FORMATS, *_DEFAULT_ENDINGS)


def export(
    bundle: BundleLike | Sequence[BundleLike],
    format: str,
    out: PathLike | None = None,
    *,
    data: PathLike | None = None,
    systems: Names = (),
    digits: Digits = None,
    against: str | None = None,
    with_published: bool = False,
    quote: Names = (),
    force: bool = False,
    progress: Progress = QUIET,
) -> str | Path:
    """Returns the path that was written or, for a text format with no `out`, the text."""
    given = [bundle] if isinstance(bundle, str) or not isinstance(bundle, Sequence) else list(bundle)
    _require_fitting_options(format, len(given), digits is not None or with_published or bool(quote or against))
    if out is None and format in TEXT_FORMATS:
        return text_export(given, format, digits, with_published, as_list(quote), against)
    target = as_path(out, "--out") if out is not None else _beside(given[0], format)
    export_targets.require_outside_bundles(target, [Path(each) for each in given if not isinstance(each, Bundle)])
    export_targets.require_replaceable(target, format, force)
    if format == "seed-tts":
        export_targets.write_seed_tts_export(_seed_tts_files(load(given[0])), target, force, progress)
    elif format == "zip":
        export_targets.write_zip_export(_sound_files(given[0]), target, force, progress)
    elif format == "html":
        page = _page(load(given[0]), data, systems, progress)
        export_targets.write_text_export(page, target, format, force, progress)
    else:
        text = text_export(given, format, digits, with_published, as_list(quote), against, target.suffix)
        export_targets.write_text_export(text, target, format, force, progress)
    return target


def _require_fitting_options(format: str, bundles: int, has_table_options: bool) -> None:
    if format not in _FORMATS:
        raise BadInput(f"--format {format}: give one of {', '.join(_FORMATS)}.")
    if bundles == 0 or (bundles > 1 and format not in TEXT_FORMATS):
        raise BadInput(f"--format {format} takes one bundle. These take several: {', '.join(TEXT_FORMATS)}.")
    if has_table_options and format not in TABLE_FORMATS:
        raise BadInput("--digits, --against, --with-published and --quote are for the formats markdown and latex.")


def _beside(bundle: BundleLike, format: str) -> Path:
    source = absolute(as_path(bundle, "Without `out`, the bundle"))
    return source.with_name(source.name.removesuffix(".zip") + _DEFAULT_ENDINGS[format])


def _seed_tts_files(bundle: Bundle) -> Files:
    if bundle.provenance.stated_metrics:
        raise BadInput("seed-tts-eval's files cannot mark a score as the author's word, as this bundle does. Use csv.")
    return seed_tts_files(bundle)


def _page(bundle: Bundle, data: PathLike | None, systems: Names, progress: Progress) -> str:
    folders = parse_system_folders(as_list(systems), folder_is_optional=True)
    clips = report_audio(bundle, DataFolder.at(data or "."), folders, progress) if data or folders else {}
    return with_seal(render_report(bundle, {"bundle_id": bundle.id, **clips}).decode(), "html")


def _sound_files(bundle: BundleLike) -> Files:
    """Of a bundle or an audit record."""
    if isinstance(bundle, Bundle):
        return bundle.files
    archive = read_archive(as_path(bundle, "The bundle"))
    require_sound(archive, bundle)
    return archive.files
