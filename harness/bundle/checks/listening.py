"""Does each answer of a listening test rate rows of the bundle, on the test's scale, and only once?"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from harness.bundle.contents import LISTENING, Facts
from harness.bundle.findings import Failure
from harness.bundle.listening import KINDS, Design, Listener, ListeningTest, Opinion
from harness.bundle.opinion_totals import subject_of


def check_listening(facts: Facts) -> Iterator[Failure]:
    for problem in dict.fromkeys(_problems(facts)):
        yield Failure(f"{LISTENING}: {problem}")


def _problems(facts: Facts) -> Iterator[str]:
    files = [listener.file for test in facts.listening for listener in test.listeners]
    if len(set(files)) < len(files):
        yield "one listener's file is counted twice"
    if not set(files).issubset(facts.provenance.ratings_files):
        yield "it has a listener whose file the provenance does not name"
    languages = {(row.system, row.set, row.id): row.language for row in facts.rows}
    places = {system: place for place, system in enumerate(facts.manifest.systems)}
    rated_before: set[object] = set()
    for test in facts.listening:
        design = test.design
        if design.kind in facts.provenance.metrics:
            yield f"{design.kind} is both a listening test and a metric of the rows"
        subjects = {(design.kind, subject_of(opinion)) for each in test.listeners for opinion in each.opinions}
        if not rated_before.isdisjoint(subjects):
            yield f"two {design.kind} tests rate the same system in the same set"
        rated_before |= subjects
        yield from _beyond_the_draw(test)
        for listener in test.listeners:
            yield from _of_a_listener(listener, design)
            if not all(_rates_rows(opinion, design, languages, places) for opinion in listener.opinions):
                yield "an answer rates no row, or no pair of rows"


def _of_a_listener(listener: Listener, design: Design) -> Iterator[str]:
    numbers = [answer.number for answer in listener.checks]
    if len(set(numbers)) < len(numbers) or any(number >= len(design.checks) for number in numbers):
        yield "a listener answers an attention check twice, or one that the test does not have"
    rated = {(subject_of(opinion), opinion.id) for opinion in listener.opinions}
    if len(rated) < len(listener.opinions):
        yield "a listener rates one clip or pair twice"
    if any(opinion.value not in KINDS[design.kind].values for opinion in listener.opinions):
        yield f"an answer is not on the scale of {design.kind}"
    if design.kind == "preference" and (listener.opinions or design.checks):
        yield "a preference test has its answers among the ratings, and has no attention checks"


def _rates_rows(
    opinion: Opinion, design: Design, languages: Mapping[tuple[str, str | None, str], str], places: Mapping[str, int]
) -> bool:
    systems = [opinion.system] if opinion.against is None else [opinion.against, opinion.system]
    if (len(systems) == 2) != KINDS[design.kind].compares_two:
        return False
    for system in systems:
        if system not in places or languages.get((system, opinion.set, opinion.id)) != opinion.language:
            return False
    return opinion.against is None or places[opinion.against] < places[opinion.system]


def _beyond_the_draw(test: ListeningTest) -> Iterator[str]:
    drawn = {(each.set, each.language): each.rows for each in test.design.drawn}
    rated = defaultdict(set)
    for listener in test.listeners:
        for opinion in listener.opinions:
            rated[opinion.set, opinion.language].add(opinion.id)
    if any(len(ids) > drawn.get(group, 0) for group, ids in rated.items()):
        yield "more rows are rated than the test drew"
