"""`rank` and `breakdown`."""

from collections.abc import Collection, Sequence
from pathlib import Path

from harness.analysis.breakdown import SetBreakdown, break_down
from harness.analysis.metric_names import metric_named
from harness.analysis.ranking import Board, rank_systems
from harness.arguments import Names, PathLike, as_list, as_path, split_names
from harness.bundle.names import language_code
from harness.bundle.results import AVERAGE, Results
from harness.errors import BadInput
from harness.inputs.columns import column_name
from harness.progress import QUIET, Progress
from harness.publishing import export_targets
from harness.publishing.bundles import Bundle, BundleLike, load
from harness.publishing.seals import with_seal
from harness.publishing.sources import load_sources
from harness.records import Record
from harness.report.leaderboard import leaderboard_page


class Ranking(Record):
    metric: str
    boards: list[Board]  # One for each list.


class Breakdown(Record):
    by: str
    sets: list[SetBreakdown]
    standing: Results  # The bundle's results, without their cells.


def rank(
    bundles: BundleLike | Sequence[BundleLike],
    out: PathLike | None = None,
    *,
    metric: str | None = None,
    set: str | None = None,
    language: str | None = None,
    keys: Sequence[PathLike] | PathLike = (),
    force: bool = False,
    progress: Progress = QUIET,
) -> Ranking:
    """Order the systems of one or many bundles by a metric, by default their first. `out` is a page to write."""
    given = [bundles] if isinstance(bundles, str) or not isinstance(bundles, Sequence) else list(bundles)
    if out is not None:
        paths = [Path(each) for each in given if not isinstance(each, Bundle)]
        export_targets.require_outside_bundles(as_path(out, "--out"), paths)
        export_targets.require_replaceable(Path(out), "html", force)
    sources = load_sources(given, as_list(keys))
    every = [source.contents for source in sources]
    ordered = [name for each in every for name in each.provenance.metrics if each.provenance.scales[name].better]
    if not ordered:
        raise BadInput("There is nothing to rank by: no metric of these bundles has a better and a worse direction.")
    if metric and metric not in ordered and any(metric in each.provenance.metrics for each in every):
        raise BadInput(f"--metric {metric} has no better and worse direction, so it gives no order.")
    metric = _one_of("--metric", metric_named(metric or ordered[0], ordered), ordered)
    if set is not None:
        _one_of("--set", set, [name for each in every for name in each.manifest.sets])
    language = _language(language, [row.language for each in every for row in each.rows if set in (None, row.set)])
    boards = rank_systems(sources, metric, set, language)
    if out is not None:
        page = with_seal(leaderboard_page(boards, shows_signers=bool(keys)), "html")
        export_targets.write_text_export(page, Path(out), "html", force, progress)
    return Ranking(metric=metric, boards=boards)


def breakdown(
    bundle: BundleLike,
    by: str = "length",
    *,
    metrics: Names | None = None,
    systems: Names = (),
    set: str | None = None,
    language: str | None = None,
) -> Breakdown:
    """Totals by `length`, `speaker`, `language`, `failure` or a column of the list."""
    loaded = load(bundle)
    available = loaded.provenance.metrics
    chosen = [_one_of("--metrics", metric_named(name, available), available) for name in split_names(metrics) or ()]
    names = [_one_of("--system", name, loaded.manifest.systems) for name in as_list(systems)]
    if set is not None:
        _one_of("--set", set, loaded.manifest.sets)
    rows = [row for row in loaded.rows if set in (None, row.set) and (not names or row.system in names)]
    language = _language(language, [row.language for row in rows])
    sets = break_down(loaded, [row for row in rows if language in (None, row.language)], by, chosen or available)
    return Breakdown(by=column_name(by), sets=sets, standing=loaded.results.model_copy(update={"cells": []}))


def _one_of(option: str, given: str, choices: Collection[str]) -> str:
    if given not in choices:
        known = f"Give one of: {', '.join(dict.fromkeys(choices))}." if choices else "Leave the option out."
        raise BadInput(f"{option} {given} does not fit the results. {known}")
    return given


def _language(given: str | None, choices: Collection[str]) -> str | None:
    return None if given in (None, AVERAGE) else _one_of("--language", language_code(given or ""), choices)
