"""A bundle's listening tests, in the sentences of a methods paragraph."""

from collections.abc import Iterator

from harness.bundle.contents import Facts
from harness.bundle.listening import OPINION_SCALES, Design, ListeningTest
from harness.report.generation import quoted

_SCALES_IN_WORDS = {
    "mos": "single clips from 1 to 5",
    "cmos": "pairs of clips from -3 to +3",
    "smos": "single clips against the voice prompt, from 1 to 5",
}


def listening_sentences(bundle: Facts) -> Iterator[str]:
    if bundle.ratings:
        yield from _preference_sentences(bundle)
    opinion_tests = [test for test in bundle.listening if test.design.kind in OPINION_SCALES]
    for test in opinion_tests:
        yield from _opinion_sentences(test)
    if opinion_tests:
        yield (
            "Each listening score is the mean of the ratings in a language, with a 95% Student's t interval whose "
            "variance is clustered by both listener and utterance."
        )


def _preference_sentences(bundle: Facts) -> Iterator[str]:
    listeners = len({rating.listener for rating in bundle.ratings})
    pairs = len({(rating.set, rating.id, rating.a, rating.b) for rating in bundle.ratings})
    designs = [test.design for test in bundle.listening if test.design.kind == "preference"]
    questions = " or ".join(dict.fromkeys(quoted(design.question) for design in designs))
    asked = f"on the question {questions}" if designs else "for naturalness"
    yield (
        f"In a blind A/B test with order and sides shuffled, {listeners} listener(s) gave {len(bundle.ratings):,} "
        f"ratings of {pairs:,} pairs {asked}, from 0 to 100 with 50 for no preference."
    )
    yield "Preference is the mean of the listeners' means in each language, with a Student's t interval over listeners."


def _opinion_sentences(test: ListeningTest) -> Iterator[str]:
    design = test.design
    kept = [listener for listener in test.listeners if not test.is_dropped(listener)]
    ratings = sum(len(listener.opinions) for listener in kept)
    utterances = sum(each.rows for each in design.drawn)
    sets = ", ".join(dict.fromkeys(each.set for each in design.drawn if each.set))
    yield (
        f"In a blind {OPINION_SCALES[design.kind].label} test on {utterances:,} utterances"
        f"{f' of {sets}' if sets else ''}, {len(kept)} listener(s) gave {ratings:,} ratings of "
        f"{_SCALES_IN_WORDS[design.kind]}, on the question {quoted(design.question)}."
    )
    share = "all" if design.per_listener >= design.trials else f"{design.per_listener:,} of the"
    yield f"Each was given {share} {design.trials:,} trials, in an order of their own. {_levels_sentence(design)}"
    if design.checks:
        rule = f"more than {design.most_failed_checks}" if design.most_failed_checks else "any"
        yield (
            f"By a rule fixed beforehand, a listener who failed {rule} of {len(design.checks)} attention checks was "
            f"dropped, which removed {len(test.listeners) - len(kept)} of {len(test.listeners)}."
        )
    else:
        yield "There were no attention checks."


def _levels_sentence(design: Design) -> str:
    levelling = design.levelling
    if levelling is None:
        return "The clips kept their own loudness."
    quieter = f", but for {levelling.quieter} of {levelling.clips} that were silent or would have clipped"
    return f"Each clip was levelled to {levelling.lufs} LUFS with one gain{quieter if levelling.quieter else ''}."
