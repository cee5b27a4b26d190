"""The cells of a bundle's MOS, CMOS and SMOS tests, as a pure function of the listeners' answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness.bundle.contents import Facts
from harness.bundle.listening import KINDS, OPINION_RULE, OPINION_SCALES, ListeningTest, Opinion
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.results import AVERAGE, Cell
from harness.bundle.rules.copies import could_gain_by_copying
from harness.bundle.rules.opinion import Vote, mean_opinion, opinion_interval
from harness.bundle.rules.variance import NoInterval


class Subject(NamedTuple):
    """What one line of a table is about."""

    set: str | None
    system: str
    against: str | None


class _Given(NamedTuple):
    vote: Vote
    is_dropped: bool  # Its listener failed the attention checks.
    is_declared: bool  # The manifest excludes its row.


def subject_of(opinion: Opinion) -> Subject:
    return Subject(opinion.set, opinion.system, opinion.against)


def opinion_cells(facts: Facts) -> list[Cell]:
    """A cell for each test, set, system or pair of systems, and language. A rule that is not known gives none."""
    cells: list[Cell] = []
    for test in facts.listening:
        kind = test.design.kind
        if kind in OPINION_SCALES and facts.provenance.scales[kind].total == OPINION_RULE:
            cells += _cells_of(test, facts)
    return cells


def _cells_of(test: ListeningTest, facts: Facts) -> Iterator[Cell]:
    by_subject = _given_by_subject(test, ExclusionIndex(facts.manifest.exclude))
    copied = defaultdict(set)
    for row in facts.rows:
        if could_gain_by_copying(row):
            copied[row.set, row.system].add(row.id)
    for set_name in facts.rows_by_set():
        drawn = {each.language: each.rows for each in test.design.drawn if each.set == set_name}
        for against in (None, *facts.manifest.systems):
            for system in facts.manifest.systems:
                given = by_subject.get(Subject(set_name, system, against))
                if given is None:
                    continue
                for language in [*sorted(drawn), AVERAGE] if len(drawn) > 1 else drawn:
                    own_drawn = drawn if language == AVERAGE else {language: drawn[language]}
                    figures = _figures([each for each in given if each.vote.language in own_drawn], own_drawn, test)
                    rated = {each.vote.utterance for each in given if each.vote.language in own_drawn}
                    copies = len(rated & copied.get((set_name, system), set()))
                    figures["copies"] = min(copies, figures["scored"])
                    where = {"system": system, "against": against, "set": set_name, "language": language}
                    yield Cell(**where, metric=test.design.kind, **figures)


def _given_by_subject(test: ListeningTest, exclusions: ExclusionIndex) -> dict[Subject, list[_Given]]:
    by_subject = defaultdict(list)
    for listener in test.listeners:
        is_dropped = test.is_dropped(listener)
        for opinion in listener.opinions:
            systems = filter(None, [opinion.system, opinion.against])
            row = (opinion.set, opinion.language, opinion.id)
            is_declared = any(exclusions.reason_for(system, *row, test.design.kind) for system in systems)
            vote = Vote(listener.file, opinion.id, opinion.language, opinion.value)
            by_subject[subject_of(opinion)].append(_Given(vote, is_dropped, is_declared))
    return by_subject


def _figures(given: Sequence[_Given], drawn: dict[str, int], test: ListeningTest) -> dict[str, Any]:
    """The rows that are accounted for are those that the test drew."""
    kept = [each for each in given if not each.is_dropped]
    counted = [each.vote for each in kept if not each.is_declared]
    rated = len({vote.utterance for vote in counted})
    declared = len({each.vote.utterance for each in kept if each.is_declared})
    figures: dict[str, Any] = {
        "value": None,
        "scored": rated,
        "excluded": sum(drawn.values()) - rated,
        "declared": declared,
        "details": {
            "listeners": len({vote.listener for vote in counted}),
            "ratings": len(counted),
            "dropped_listeners": len({each.vote.listener for each in given if each.is_dropped}),
        },
    }
    if declared:
        figures["value_with_excluded"] = mean_opinion([each.vote for each in kept])
    if not counted:
        return figures
    figures["value"] = mean_opinion(counted)
    figures["without_languages"] = sorted(drawn.keys() - {vote.language for vote in counted}) or None
    try:
        interval = opinion_interval(counted, KINDS[test.design.kind].values)
    except NoInterval as reason:
        return figures | {"no_interval": str(reason)}
    return figures | {"low": interval.low, "high": interval.high, "interval_over": list(interval.over)}
