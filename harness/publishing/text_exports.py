"""The exports that are text, each of one bundle or of several."""

from collections.abc import Sequence

from harness.errors import BadInput
from harness.inputs.data_folder import absolute
from harness.publishing.bundles import Bundle, BundleLike, load
from harness.publishing.seals import with_seal
from harness.report import exports
from harness.report.methods import Markup, methods
from harness.report.paper_table import Digits, paper_tables
from harness.report.published import quoted_rows
from harness.report.references import bibtex

TABLE_FORMATS = ("markdown", "latex")
TEXT_FORMATS = (*TABLE_FORMATS, "csv", "rows-csv", "methods", "bibtex")

_MARKUPS: dict[str, Markup] = {".tex": "latex", ".md": "markdown"}


def text_export(
    given: Sequence[BundleLike],
    format: str,
    digits: Digits,
    with_published: bool,
    quote: Sequence[str],
    against: str | None,
    ending: str = "",
) -> str:
    """The methods paragraph is written for the kind of file that has this `ending`."""
    by_name = _distinct_bundles(given)
    by_id = {bundle.id: bundle for bundle in by_name.values()}
    if format == "methods":
        markup = _MARKUPS.get(ending.lower(), "plain")
        return with_seal(methods(by_id, markup), format if markup == "plain" else markup)
    if format == "bibtex":
        return with_seal(bibtex(bundle.provenance for bundle in by_id.values()), "latex")
    if format not in TABLE_FORMATS:
        writers = {"csv": exports.totals_csv, "rows-csv": exports.rows_csv}
        return with_seal(writers[format](by_id), format)
    wants_published = with_published or bool(quote)
    tables = paper_tables(by_name, digits, quoted_rows(quote) if wants_published else (), against)
    if wants_published and not any(line.kind == "quoted" for line in tables[0].lines):
        raise BadInput("There are no such published figures for these lists. They ship for the Seed-TTS test sets.")
    write = exports.markdown if format == "markdown" else exports.latex
    return with_seal(write(tables, by_id), format)


def _distinct_bundles(given: Sequence[BundleLike]) -> dict[str, Bundle]:
    """By the names that a table gives them: their folders', and their IDs where those are not enough."""
    by_name: dict[str, Bundle] = {}
    for each in given:
        bundle = load(each)
        if any(bundle.id == other.id for other in by_name.values()):
            continue
        name = bundle.id[:8] if isinstance(each, Bundle) else absolute(each).name.removesuffix(".zip")
        if name in by_name:
            name = f"{name} {bundle.id[:8]}"
        by_name[name] = bundle
    return by_name
