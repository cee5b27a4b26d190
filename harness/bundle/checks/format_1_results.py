"""Does the results.json of a format-1 bundle hold what its rows gave under the rules of that time?"""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from harness.bundle.checks.results import cell_failures, field_failures
from harness.bundle.contents import Facts
from harness.bundle.derivation import flag_counts, status_of
from harness.bundle.findings import Failure
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.results import AVERAGE, Cell, Status
from harness.bundle.rows import LISTED_FILES, Rating, Row
from harness.bundle.rules import tables, variance
from harness.bundle.rules.details import PITCH_MOMENTS, reference_counts
from harness.bundle.rules.estimate import Estimate, codes
from harness.bundle.rules.intervals import Interval, bootstrap
from harness.bundle.rules.preference import listeners_interval, means_by_listener
from harness.bundle.rules.student import t_quantile
from harness.bundle.standing import list_label, model_departure, model_label
from harness.bundle.totals import preference_cells, row_cells
from harness.records import Record

_LATER_FIELDS = {"interval_over", "copies", "without_languages", "like_for_like"}
_LATER_DETAILS = {"partial_listeners", "mean_capped", "mean_up_to_half"}


class OldResults(Record):
    format: Literal[1]
    status: Status
    comparable: bool
    departures: list[str]
    fingerprint: str
    cells: list[Cell]
    flags: dict[str, int]


def check_old_totals(stored: OldResults, stored_rows: Sequence[Row], facts: Facts) -> Iterator[Failure]:
    rows = [_without_source(row) for row in facts.rows]
    cells = row_cells(rows, facts.provenance.scales, _interval_over_prompts)
    no_exclusions = ExclusionIndex(())  # They did not apply to ratings.
    cells += preference_cells(facts.ratings, facts.rows, no_exclusions, _listener_means, _interval_from_a_table)
    yield from cell_failures(stored.cells, [_as_format_1_gave_it(cell, facts) for cell in cells], _LATER_FIELDS)
    yield from field_failures("", dict(stored), {"status": status_of(facts), "flags": flag_counts(stored_rows)})


def _without_source(row: Row) -> Row:
    """Format 1 clustered rows by their prompt, and never by their source recording."""
    inputs = {kind: file for kind, file in row.inputs.items() if kind != "source"}
    return row.model_copy(update={"inputs": inputs})


def _interval_over_prompts(estimate: Estimate) -> Interval:
    prompts = codes(estimate.prompts)
    languages = codes(estimate.languages)
    if variance.clusters_in_each_language(prompts, languages).min() < variance.LEAST_CLUSTERS:
        raise variance.TooFew("too few rows")
    strata = variance.stratified(estimate.influences, prompts, languages)
    return bootstrap(estimate, variance.VarianceComponents(strata, take_effects=[], drawn_at_random=()))


def _listener_means(ratings: Sequence[Rating]) -> list[float]:
    return [statistics.fmean(means.values()) for means in means_by_listener(ratings)]


def _interval_from_a_table(figures: Sequence[float]) -> Interval:
    """Its t quantiles had four decimals, and stopped at 30 degrees of freedom."""
    return listeners_interval(figures, lambda degrees: round(t_quantile(min(degrees, 30)), 4))


def _as_format_1_gave_it(cell: Cell, facts: Facts) -> Cell:
    details = {name: value for name, value in cell.details.items() if name not in _LATER_DETAILS}
    if cell.metric == tables.PREFERENCE:
        return cell.model_copy(update={"details": details})
    scale = facts.provenance.scales[cell.metric]
    rows = [row for row in facts.rows if row.system == cell.system and cell.language in (row.language, AVERAGE)]
    counted = [row for row in rows if row.counts_toward(cell.metric)]
    if cell.language == AVERAGE and counted:
        details["languages"] = len({row.language for row in counted})
    if "ground_truth" in details:  # It was the mean of all rows, whatever their language.
        moment = PITCH_MOMENTS[scale.details or ""]
        references = [reference_counts(row, cell.metric) for row in counted]
        details["ground_truth"] = statistics.fmean(counts[moment] for counts in references if counts)

    value_with_excluded = None
    with_a_score = [row for row in rows if cell.metric in row.scores]
    if cell.declared and with_a_score:  # It was given even if some declared rows had no score.
        value_with_excluded = Estimate.of(with_a_score, cell.metric, scale).value
    return cell.model_copy(update={"details": details, "value_with_excluded": value_with_excluded})


def check_old_standing(stored: OldResults, changed_settings: Mapping[str, str], facts: Facts) -> Iterator[Failure]:
    provenance = facts.provenance
    protocol = tables.PROTOCOLS[provenance.protocol]
    parts = [tables.without_revision(provenance.protocol), f"list:{list_label(facts.rows, LISTED_FILES)}"]
    departures = []
    for role, model in sorted(provenance.models.items()):
        parts.append(f"{role}:{model_label(model)}")
        if not protocol.is_official(role, model):
            departures.append(model_departure(role, model, protocol))
    changed = [f"{name}={value}" for name, value in sorted(changed_settings.items())]
    departures += [f"the setting {setting} is not the protocol's" for setting in changed]
    parts.append(f"metrics:{','.join(provenance.sets[0].metrics)}")
    parts.append(f"settings:{','.join(changed) or 'official'}")
    derived = {"fingerprint": "|".join(parts), "comparable": not departures, "departures": departures}
    yield from field_failures("", dict(stored), derived)
