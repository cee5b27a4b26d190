"""A bundle's standing in one sentence, and its doubtful totals in a few, for a terminal, a caption or a paper."""

import re
from collections.abc import Iterable, Sequence

from harness.bundle.contents import Contents
from harness.bundle.provenance import Provenance
from harness.bundle.results import Cell, Results
from harness.bundle.rules import tables
from harness.bundle.standing import model_departure
from harness.bundle.summary import cell_marks, cell_note, standing_parts
from harness.report.generation import quoted

_MOST_LISTS_NAMED = 4


def joined(words: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = list(words) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def system_name(name: str) -> str:
    """A name of a few plain words stands as it is. Any other is quoted, so that it cannot pass for our own text."""
    return name if re.fullmatch(r"[\w.+-]*\w(?: [\w.+-]*\w){0,2}", name) else quoted(name)


def list_titles(results: Results) -> list[str]:
    """The titles of the recognised lists, which only our own table can give."""
    return [standing.known_list for standing in results.sets if standing.known_list]


def lists_text(bundles: Iterable[Results]) -> str:
    every = list(bundles)
    titles = list(dict.fromkeys(title for results in every for title in list_titles(results)))
    parts = titles if len(titles) <= _MOST_LISTS_NAMED else [f"{len(titles)} published test lists"]
    own = {standing.set for results in every for standing in results.sets if not standing.known_list}
    if own:
        parts.append("the authors' own list" if len(own) == 1 else f"{len(own)} lists of the authors' own")
    return joined(parts)


def standing_sentence(bundle: Contents) -> str:
    """It follows the numbers everywhere, so it also says where a system ignored the voice that it was given."""
    origins = [origin for standing in bundle.results.sets for origin in standing.audio or ()]
    deaf = [origin.system for origin in origins if origin.generated and "prompt" in origin.generated.without_effect]
    if not deaf or "sim" not in bundle.provenance.scales:
        return _comparability(bundle)
    warning = f"The prompt had no effect on {joined(dict.fromkeys(deaf))}, so SIM does not measure voice cloning there."
    return f"{_comparability(bundle)} {warning}"


def _comparability(bundle: Contents) -> str:
    """What the numbers can be compared with, and why."""
    results = bundle.results
    reasons = [*_scorer_reasons(bundle.provenance, results), *_coverage_reasons(results)]
    merged = bundle.provenance.merged_bundles
    subject = f"These results, merged from {merged} bundles," if merged else "These results"
    if results.comparable:
        is_known = all(standing.known_list for standing in results.sets)
        verdict = "comparable with published results" if is_known else "comparable only with others on the same list"
        official = f"the official models and settings of {bundle.provenance.protocol} scored every row"
        return f"{subject} are {verdict}: {', but '.join([official, *reasons])}."
    kinds = {"complete": "", "incomplete": "incomplete, and ", "shard": "one shard of a run, and "}
    verdict = f"{kinds[results.status]}not comparable with published results"
    return f"{subject} are {verdict}: {'; '.join(reasons)}."


def grouped_standing_lines(results: Results, only: str | None = None) -> list[str]:
    """The parts of the standing, each said once for all the sets that share it."""
    sets_by_part: dict[str, dict[str, list[str]]] = {}
    for standing in results.sets:
        for name, text in standing_parts(standing, results).items():
            sets_by_part.setdefault(name, {}).setdefault(text, []).append(standing.set or "")
    if len(list_titles(results)) == len(results.sets) > _MOST_LISTS_NAMED:
        sets_by_part["List"] = {lists_text([results]): [standing.set or "" for standing in results.sets]}
    lines = []
    for name, sets_by_text in sets_by_part.items():
        parts = []
        for text, sets in sets_by_text.items():
            parts.append(text if len(sets) == len(results.sets) else f"in {', '.join(sets)}, {text}")
        if only in (None, name):
            lines.append(f"{name}: {'; '.join(parts)}.")
    return lines


def _scorer_reasons(provenance: Provenance, results: Results) -> list[str]:
    protocol = tables.PROTOCOLS[provenance.protocol]
    others = list(results.departures)
    used = []
    official = []
    for role, model in provenance.models.items():
        departure = model_departure(role, model, protocol)
        if departure in others and model.is_pinned:
            others.remove(departure)
            used.append(model.name)
            official.append(protocol.official_model(role))
    if not used:
        return others
    return [f"scored with {joined(dict.fromkeys(used))} instead of {joined(dict.fromkeys(official))}", *others]


def _coverage_reasons(results: Results) -> list[str]:
    coverages = [standing.coverage for standing in results.sets]
    rows = sum(coverage.rows for coverage in coverages)
    declared = sum(coverage.declared for coverage in coverages)
    undeclared = sum(coverage.undeclared for coverage in coverages)
    copies = sum(coverage.copies for coverage in coverages)
    reasons = []
    if results.status == "shard":
        reasons.append("`merge` joins the shards")
    if undeclared:
        reasons.append(f"{undeclared:,} of {rows:,} rows could not be scored and are excluded")
    if declared:
        reasons.append(f"the author excluded {declared:,} of {rows:,} rows")
    if copies:
        reasons.append(f"{copies:,} generated file(s) are copies of other files")
    return reasons


def cell_notes(bundle: Contents, digits: dict[str, int] | None = None) -> list[str]:
    """A note for each total that leaves out rows or counts copies. Totals with the same note share it."""
    totals = {(cell.system, cell.against, cell.set, cell.metric): cell for cell in bundle.results.cells}
    cells_by_note: dict[tuple[str, str, str | None], list[Cell]] = {}
    for cell in totals.values():
        scale = bundle.provenance.scales[cell.metric]
        if note := cell_note(cell, scale, (digits or {}).get(cell.metric)):
            cells_by_note.setdefault((cell_marks(cell), note, cell.set), []).append(cell)
    notes = []
    for (marks, note, set_name), cells in cells_by_note.items():
        where = f" in {set_name}" if set_name else ""
        notes.append(f"{marks} {_whose(cells, bundle.provenance)}{where}: {note}.".strip())
    return notes


def _whose(cells: Sequence[Cell], provenance: Provenance) -> str:
    metrics_by_system: dict[str, list[str]] = {}
    for cell in cells:
        name = system_name(cell.system) + (f" against {system_name(cell.against)}" if cell.against else "")
        metrics_by_system.setdefault(name, []).append(provenance.scales[cell.metric].title)
    systems_by_metrics: dict[str, list[str]] = {}
    for name, metrics in metrics_by_system.items():
        systems_by_metrics.setdefault(", ".join(metrics), []).append(name)
    return joined(f"{joined(systems)} ({metrics})" for metrics, systems in systems_by_metrics.items())


def takes_text(provenance: Provenance, system: str) -> str:
    """How many takes a system has, set by set where the sets differ. Empty if it has one in each."""
    sets_by_count: dict[int, list[str]] = {}
    for test_set in provenance.sets:
        sets_by_count.setdefault(test_set.takes[system], []).append(test_set.name or "")
    if max(sets_by_count) == 1:
        return ""
    parts = []
    for count, sets in sorted(sets_by_count.items(), reverse=True):
        where = f" in {', '.join(sets)}" if len(sets_by_count) > 1 else ""
        parts.append(f"{count} {'take' if count == 1 else 'takes'}{where}")
    return " and ".join(parts)


def takes_note(bundles: Iterable[Contents]) -> str:
    """What ± means. Empty if no system has takes."""
    systems_by_takes: dict[str, dict[str, None]] = {}
    short: dict[str, None] = {}
    for bundle in bundles:
        for system in bundle.manifest.systems:
            if takes := takes_text(bundle.provenance, system):
                systems_by_takes.setdefault(takes, {})[system_name(system)] = None
        for cell in bundle.results.cells:
            if cell.takes and len(cell.takes) < bundle.provenance.set_named(cell.set).takes[cell.system]:
                short[system_name(cell.system)] = None
    if not systems_by_takes:
        return ""
    parts = list(systems_by_takes)
    if len(parts) > 1:
        parts = [f"{takes} for {joined(systems)}" for takes, systems in systems_by_takes.items()]
    note = f"Scores with ± are the mean and standard deviation over {'; '.join(parts)}."
    return f"{note} Some takes of {joined(short)} have no score at all." if short else note
