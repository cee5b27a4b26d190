"""How the findings of `audit --regenerate` look in a terminal."""

import json
from collections.abc import Iterator, Mapping

from harness.bundle.audit_record import AuditRecord
from harness.bundle.origins import DRIVER_NAMES
from harness.bundle.provenance import Scale
from harness.bundle.regeneration_record import DescribedSystem, GapTest, RegeneratedSet, Regeneration
from harness.bundle.results import AVERAGE
from harness.cli.table import Table

_HEADER = ["Total", "Rows", "Bundle", "Fresh", "Gap", "95% interval", "Margin", "Could miss", "p", "Finding"]
_FINDINGS = {"better than the system": "gap", "no gap shown": "", "too few rows": "too few rows"}


def system_lines(regeneration: Regeneration) -> Iterator[str]:
    yield f"Your system: {_system_text(regeneration.supplied)}."
    sets_by_text: dict[str, list[str]] = {}
    for each in regeneration.sets:
        text = _system_text(each.recorded) if each.recorded else "no generation record"
        sets_by_text.setdefault(text, []).append(each.set or "")
    for text, sets in sets_by_text.items():
        where = f" in {', '.join(sets)}" if len(sets_by_text) > 1 else ""
        yield f"The author's{where}, as the bundle has it: {text}."
    for difference in _differences([each for each in regeneration.sets if each.recorded]):
        yield f"Not as recorded: {difference}."


def _system_text(system: DescribedSystem) -> str:
    text = f"{DRIVER_NAMES[system.driver]} ({system.system})" if system.system else DRIVER_NAMES[system.driver]
    options = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in system.options.items())
    return f"{text}{', streamed' if system.streamed else ''}, with {options or 'no options'}"


def _differences(sets: list[RegeneratedSet]) -> list[str]:
    return list(dict.fromkeys(line for each in sets for line in each.unlike_the_record))


def gap_table(regeneration: Regeneration, scales: Mapping[str, Scale], verbose: bool) -> Table:
    """By default, a language beside an average is shown only if it has a finding."""
    with_an_average = {(test.set, test.metric) for test in regeneration.tests if test.language == AVERAGE}
    rows = []
    for test in regeneration.tests:
        is_a_part = test.language != AVERAGE and (test.set, test.metric) in with_an_average
        if verbose or not is_a_part or test.finding != "no gap shown":
            rows.append(_gap_row(test, scales[test.metric], verbose))
    return Table("", _HEADER, rows)


def _gap_row(test: GapTest, scale: Scale, verbose: bool) -> list[str]:
    where = " ".join(dict.fromkeys(filter(None, [test.set, test.language, scale.heading])))
    interval = "" if test.low is None else f"{scale.shown(test.low)} to {scale.shown(test.high)}"
    could_miss = "any" if test.could_miss is None else scale.shown(test.could_miss)
    if test.rows_that_differ == 0:
        could_miss = "none differ"
    values = [scale.shown(test.recorded), scale.shown(test.regenerated), scale.shown(test.gap), interval]
    p_value = f"{test.p_value:.2g}" if verbose else ""
    return [where, str(test.rows), *values, scale.shown(test.margin), could_miss, p_value, _FINDINGS[test.finding]]


def table_notes(regeneration: Regeneration, verbose: bool) -> Iterator[str]:
    chance = f"has p at most {regeneration.tests[0].level:.2g}" if verbose else "is beyond chance"
    yield f"The gap is how much better the bundle is. It counts if it is above the margin and {chance}."
    yield 'A gap of the size under "Could miss" is caught about 95% of the time, and a smaller one less often.'


def extent_lines(record: AuditRecord, regeneration: Regeneration) -> Iterator[str]:
    """How much was tested, and what that cannot show."""
    yield f"Scored fresh audio for {record.rescored} of {record.rows} rows (seed {record.seed})."
    if replayed := sum(each.replayed for each in regeneration.sets):
        identical = sum(each.identical for each in regeneration.sets)
        yield (
            f"With their recorded seeds, {identical} of {replayed} rows gave identical samples. "
            "That decides nothing: an author can record the seed that won, and other hardware can change the samples."
        )
    elif any(each.recorded for each in regeneration.sets):
        yield "No recorded seed was replayed, since a batch command cannot repeat one row's request."
    if any(test.high is not None and test.high < -test.margin for test in regeneration.tests):
        yield "In some totals your system does better than the bundle says. That is not tested, and fails nothing."
    if left_out := sum(each.left_out for each in regeneration.sets):
        yield f"The bundle excludes {left_out} row(s) from a metric, and no test covers those scores."
    yield "A few replaced failures can move a mean, and this test cannot tell so few from chance."


def verdict(record: AuditRecord, regeneration: Regeneration) -> str:
    """It speaks only of the system that the auditor supplied."""
    name = regeneration.system
    if record.outcome == "failed":
        return f"FAILED: the bundle's scores for {name} are better than the system that you supplied gives."
    if record.outcome == "passed":
        return f"Passed: this sample does not show {name} doing better than the system that you supplied."
    if regeneration.gaps:
        sets_with_a_gap = {test.set for test in regeneration.gaps}
        causes = "; ".join(_differences([each for each in regeneration.sets if each.set in sets_with_a_gap]))
        return f"Inconclusive: the bundle's scores for {name} are better than your system gives, but {causes}."
    if any(test.finding == "too few rows" for test in regeneration.tests):
        return (
            "Inconclusive: too few rows were drawn, or differ, for any gap to fail the test. It takes at least eight."
        )
    return "Inconclusive: no gap was shown, and some rows or metrics could not be tested."
