"""A result's standing in words: its list, its scorer and its coverage."""

from harness.bundle.results import Coverage, Results, Standing
from harness.bundle.rules.tables import KNOWN_LISTS


def status_text(results: Results) -> str:
    status: str = results.status
    if status == "complete" and any(standing.coverage.declared for standing in results.sets):
        status = "complete but for declared exclusions"
    if not results.comparable:
        return f"{status}, not comparable"
    return f"{status}, comparable{'' if all(each.known_list for each in results.sets) else ' on the same list only'}"


def _coverage_text(coverage: Coverage, is_shard: bool) -> str:
    rows = f"{coverage.rows:,} rows{' of one shard' if is_shard else ''}"
    if not coverage.left_out:
        return f"all {rows}"
    return (
        f"{coverage.left_out:,} of {rows} are left out, {coverage.declared:,} declared and {coverage.undeclared:,} not"
    )


def standing_parts(standing: Standing, results: Results) -> dict[str, str]:
    notes = [known.note for known in KNOWN_LISTS.values() if known.title == standing.known_list and known.note]
    protocol = standing.fingerprint.partition("|")[0]
    parts = {
        "List": "; ".join([standing.known_list or "own list", *notes]),
        "Scorer": "; ".join(standing.departures) or f"the official models and settings of {protocol}",
        "Coverage": _coverage_text(standing.coverage, results.status == "shard"),
    }
    if standing.coverage.copies:
        parts["Copies"] = f"{standing.coverage.copies:,} generated file(s) are copies of other files"
    return parts


def standing_lines(results: Results) -> list[str]:
    lines = [f"Status: {status_text(results)}."]
    for standing in results.sets:
        where = f" ({standing.set})" if standing.set else ""
        lines += [f"{name}{where}: {text}." for name, text in standing_parts(standing, results).items()]
    return lines
