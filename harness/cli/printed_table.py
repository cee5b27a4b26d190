"""A paper's claims in the shape of its own table: a line for each set or language, and a group for each system."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from harness.analysis.claims import ClaimVerdict
from harness.analysis.claims_report import ClaimsReport
from harness.bundle.names import visible
from harness.bundle.rows import grouped
from harness.bundle.summary import COPIES_MARK, LEFT_OUT_MARK, cell_marks
from harness.cli.table import Table
from harness.cli.terminal import say, say_wrapped

_MARK_OF_A_DIFFERENCE = "!"


def show_printed_tables(report: ClaimsReport) -> None:
    """One for each source. The notes come first, so that the output ends in the table."""
    verdicts = report.verdicts or []
    say_wrapped(*_notes(verdicts))
    for source, own in grouped(verdicts, lambda verdict: verdict.claim.source).items():
        say("", f"This bundle / {source or 'as printed'}", *_table_lines(own, report))


def _notes(verdicts: Sequence[ClaimVerdict]) -> Iterator[str]:
    """Reasons that hold for a few cells only, such as a recogniser's for one language, are joined with their kin."""
    reasons = [reason for verdict in verdicts if verdict.cell for reason in verdict.reasons]
    details: dict[str, dict[str, None]] = {}
    for reason in reasons:
        kind, _, rest = reason.partition(": ")
        details.setdefault(kind, {}).update(dict.fromkeys(filter(None, rest.split("; "))))
    for kind, parts in details.items():
        yield f"- {kind[0].upper()}{kind[1:]}{': ' if parts else ''}{'; '.join(parts)}."
    marks = "".join(_marks(verdict) for verdict in verdicts)
    meanings = {
        LEFT_OUT_MARK: "leaves out some rows",
        COPIES_MARK: "counts copies of other files",
        _MARK_OF_A_DIFFERENCE: "differs from the printed number",
    }
    if used := [f"{mark} {meaning}" for mark, meaning in meanings.items() if mark in marks]:
        yield f"A total with {'; with '.join(used)}. The report has the counts and the intervals."


def _marks(verdict: ClaimVerdict) -> str:
    marks = cell_marks(verdict.cell) if verdict.cell else ""
    return marks + (_MARK_OF_A_DIFFERENCE if verdict.verdict == "differs" else "")


def _place_of(verdict: ClaimVerdict) -> str:
    return " ".join(filter(None, [verdict.claim.set, verdict.claim.language])) or "all"


def _table_lines(verdicts: Sequence[ClaimVerdict], report: ClaimsReport) -> list[str]:
    places = list(dict.fromkeys(map(_place_of, verdicts)))
    longest = max(grouped(verdicts, lambda verdict: (verdict.claim.system, verdict.claim.metric)).values(), key=len)
    order = [_place_of(verdict) for verdict in longest]  # A paper may withhold a line for one system.
    places.sort(key=lambda place: order.index(place) if place in order else len(order))
    blocks = [["", *Table("", [""], [[place] for place in places]).lines()]]
    for system, own in grouped(verdicts, lambda verdict: verdict.claim.system).items():
        by_metric = grouped(own, lambda verdict: verdict.claim.metric)
        columns = [_column(each, places, report) for each in by_metric.values()]
        header = [report.scales[metric].heading for metric in by_metric]
        blocks.append([visible(system), *Table("", header, list(zip(*columns, strict=True))).lines()])
    return _side_by_side(blocks)


def _column(verdicts: Sequence[ClaimVerdict], places: Sequence[str], report: ClaimsReport) -> list[str]:
    """The bundle's number has as many decimals as the printed one, and the slashes line up."""
    width = max(len(verdict.claim.value) for verdict in verdicts)
    texts = {}
    for verdict in verdicts:
        claim = verdict.claim
        decimals = len(claim.value.partition(".")[2])
        found = report.scales[claim.metric].shown(verdict.cell.value if verdict.cell else None, decimals)
        texts[_place_of(verdict)] = f"{found}{_marks(verdict)}/{claim.value:>{width}}"
    return [texts.get(place, "") for place in places]


def _side_by_side(blocks: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(cell_len, block)) for block in blocks]
    lines = []
    for parts in zip(*blocks, strict=True):
        padded = [part + " " * (width - cell_len(part)) for part, width in zip(parts, widths, strict=True)]
        lines.append("   ".join(padded).rstrip())
    return lines
