"""A result's standing in words, and the marks on its cells. The terminal, the tables and the report all show these.

`verify` derives a report's summary again, so a released sentence changes only with an entry in tables/rewordings.yaml,
and a released decision only as a new rule in `page.SUMMARIES`.
"""

from collections.abc import Hashable, Mapping
from typing import TypeVar

from harness.bundle.contents import Facts
from harness.bundle.listening import OPINION_NOT_MEASURED, is_opinion
from harness.bundle.origins import origins_text
from harness.bundle.provenance import Provenance, Scale
from harness.bundle.results import AVERAGE, Cell, Coverage, Results, Standing
from harness.bundle.rules import tables
from harness.bundle.rules.copies import could_gain_by_copying

LEFT_OUT_MARK = "†"
COPIES_MARK = "‡"
GROUND_TRUTH = "ground-truth"

Key = TypeVar("Key", bound=Hashable)


def status_text(results: Results) -> str:
    status: str = results.status
    if status == "complete" and any(standing.coverage.declared for standing in results.sets):
        status = "complete but for declared exclusions"
    if not results.comparable:
        return f"{status}, not comparable"
    if all(standing.known_list for standing in results.sets):
        return f"{status}, comparable"
    return f"{status}, comparable on the same list only"


def standing_parts(standing: Standing, results: Results) -> dict[str, str]:
    protocol = standing.fingerprint.partition("|")[0]
    parts = {
        "List": _list_text(standing),
        "Scorer": "; ".join(standing.departures) or f"the official models and settings of {protocol}",
        "Coverage": _coverage_text(standing.coverage, is_shard=results.status == "shard"),
        "Audio": origins_text(standing.audio),
    }
    if standing.merged_bundles:
        parts["Merged"] = f"from {standing.merged_bundles} bundles, whose signatures do not carry over"
    if standing.coverage.copies:
        parts["Copies"] = f"{standing.coverage.copies:,} generated file(s) are copies of other files"
    return parts


def _list_text(standing: Standing) -> str:
    for known in tables.KNOWN_LISTS.values():
        if known.title == standing.known_list and known.note:
            return f"{known.title}; {known.note}"
    return standing.known_list or "own list"


def _coverage_text(coverage: Coverage, is_shard: bool) -> str:
    rows = f"{coverage.rows:,} rows of one shard" if is_shard else f"{coverage.rows:,} rows"
    if not coverage.left_out:
        return f"all {rows}"
    reasons = f"{coverage.declared:,} declared and {coverage.undeclared:,} not"
    return f"{coverage.left_out:,} of {rows} are left out, {reasons}"


def standing_lines(results: Results) -> list[str]:
    lines = [f"Status: {status_text(results)}."]
    for standing in results.sets:
        where = f" ({standing.set})" if standing.set else ""
        for name, text in standing_parts(standing, results).items():
            lines.append(f"{name}{where}: {text}.")
    return lines


def cell_marks(cell: Cell) -> str:
    marks = LEFT_OUT_MARK if cell.excluded else ""
    return marks + (COPIES_MARK if cell.copies else "")


def cell_note(cell: Cell, scale: Scale, digits: int | None = None) -> str:
    """What a reader must know of a total that leaves out rows or counts copies. Empty if it does neither."""
    parts = []
    if cell.excluded and cell.against is None and "listeners" not in cell.details:
        listed = cell.scored + cell.excluded
        parts.append(f"{cell.excluded:,} of {listed:,} rows are excluded, {cell.declared:,} of them declared")
    elif cell.excluded:
        parts.append(f"{cell.excluded:,} utterance(s) are not rated or are excluded")
    if cell.value_with_excluded is not None:
        parts.append(f"with the declared ones, {scale.shown(cell.value_with_excluded, digits)}")
    elif cell.declared:
        parts.append("not all of the declared ones have a score, so there is no total with them")
    if cell.without_languages:
        parts.append(f"the average is without {', '.join(cell.without_languages)}")
    if cell.like_for_like is not None:
        parts.append(f"over the languages that every system has, {scale.shown(cell.like_for_like, digits)}")
    if cell.copies:
        parts.append(f"{cell.copies:,} of the scored files are copies")
    partial_listeners = int(cell.details.get("partial_listeners", 0))
    if partial_listeners:
        parts.append(f"{partial_listeners} listener(s) rated only some of the pairs")
    dropped_listeners = int(cell.details.get("dropped_listeners", 0))
    if dropped_listeners:
        parts.append(f"{dropped_listeners} listener(s) failed the attention checks, and are dropped")
    return "; ".join(parts)


def is_ground_truth(system: str, facts: Facts) -> bool:
    return system == GROUND_TRUTH or facts.manifest.systems[system].recordings is not None


def as_contender(cell: Cell, facts: Facts) -> Cell:
    """The cell as `best_of` should weigh it. Identical takes do not bar it, and a stated score cannot be the best."""
    if cell.metric in facts.provenance.stated_metrics:
        return cell.model_copy(update={"value": None})
    if not cell.copies:
        return cell
    own = (row for row in facts.rows if (row.system, row.set) == (cell.system, cell.set))
    if any(could_gain_by_copying(row) and cell.language in (row.language, AVERAGE) for row in own):
        return cell
    return cell.model_copy(update={"copies": 0})


def best_of(column: Mapping[Key, Cell], scale: Scale, digits: int | None = None) -> set[Key]:
    """The best of the systems' cells, and those that cannot be told from it. Empty where that is in doubt.

    A cell that leaves out rows or counts copies is never the best, and never hands that place to a worse one. A best
    cell must also be the best with the rows that others leave out, so those rows must have scores.
    """
    as_printed = _best_by_value({key: cell.value for key, cell in column.items()}, column, scale, digits)
    with_every_row = {}
    for key, cell in column.items():
        if cell.excluded and (cell.value_with_excluded is None or cell.declared < cell.excluded):
            return set()
        with_every_row[key] = cell.value_with_excluded if cell.excluded else cell.value
    best = as_printed & _best_by_value(with_every_row, column, scale, digits)
    return {key for key in best if not cell_marks(column[key])}


def _best_by_value(
    totals: Mapping[Key, float | None], column: Mapping[Key, Cell], scale: Scale, digits: int | None
) -> set[Key]:
    """Two totals cannot be told apart if they print alike, or if an audit would let the gap between them pass."""
    values = {key: value for key, value in totals.items() if value is not None}
    if scale.better is None or len(values) < 2:
        return set()
    best_value = min(values.values()) if scale.better == "lower" else max(values.values())
    best = set()
    for key, value in values.items():
        prints_alike = float(scale.shown(value, digits)) == float(scale.shown(best_value, digits))
        if prints_alike or abs(value - best_value) <= tables.rules_of(column[key].metric).least_gap:
            best.add(key)
    return best


def flag_meaning(name: str) -> str:
    flag = tables.flag_named(name)
    return flag.meaning if flag else ""


def fault_meaning(reason: str) -> str:
    """Of an undeclared exclusion. Its reason is a fault, then perhaps a kind of file, or a colon and a cause."""
    code = reason.partition(":")[0]
    faults = [fault for fault in tables.FAULTS if code == fault or code.startswith(f"{fault}-")]
    return tables.FAULTS[max(faults, key=len)] if faults else ""


def not_measured_by(metric: str, provenance: Provenance) -> str:
    label = provenance.scales[metric].label
    if metric == tables.PREFERENCE:
        return tables.PREFERENCE_NOT_MEASURED
    if is_opinion(metric, provenance):
        return OPINION_NOT_MEASURED
    if metric in (provenance.plugins or ()):
        return f"{label} comes from the author's own plug-in. What it measures is the author's word."
    if metric in provenance.stated_metrics:
        return f"{label} was copied from the author's file, and nothing has checked it."
    return tables.rules_of(metric).not_measured
