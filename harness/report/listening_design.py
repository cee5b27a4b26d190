"""The design of a listening test: which rows are drawn, which trials they give, and who gets which."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from harness.bundle.listening import KINDS, MOST_QUESTION_CHARACTERS, AttentionCheck, DrawnRows, TestKind
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.names import CONTROL_CHARACTER
from harness.errors import BadInput, listing
from harness.files import sha256_json
from harness.inputs.dataset import UnscoredRow
from harness.inputs.input_files import InputFile

QUESTIONS: dict[TestKind, str] = {
    "preference": "Which sounds more natural?",
    "mos": "How natural does this speech sound?",
    "cmos": "Which sounds more natural?",
    "smos": "How similar is this voice to the voice prompt?",
}
MINUTES_A_LISTENER = 15
RATINGS_A_TRIAL = 8
DEFAULT_CHECKS = 2
MOST_CHECKS = 20

_MANY_LISTENERS = 50
_SECONDS_TO_ANSWER = 4
_ALL_IF_WITHIN = 1.2  # A test that is only a little too long is not worth splitting.

# With the first of each, no answer that is given every time passes both it and the first instruction.
_CHECKS_BY_EAR = {
    "mos": AttentionCheck(method="noise", accepted=[1, 2]),
    "cmos": AttentionCheck(method="noise", accepted=[1, 2, 3]),
    "smos": AttentionCheck(method="same-clip", accepted=[4, 5]),
}
_INSTRUCTED_VALUES = {"mos": [4, 2, 5], "cmos": [0, 2, -2], "smos": [2, 4, 1]}

Utterance = tuple[str | None, str]


@dataclass(frozen=True)
class TestOptions:
    """What the maker of a test chooses."""

    kind: TestKind
    question: str | None
    sample: int | None
    per_listener: int | None
    ratings_per_trial: int
    checks: int
    most_failed_checks: int
    level: bool
    seed: int


@dataclass(frozen=True)
class Trial:
    rows: tuple[UnscoredRow, ...]  # One clip, or a pair in the order of the manifest's systems.
    given_kind: str | None  # The file of the list that is played beside them.

    @property
    def row(self) -> UnscoredRow:
        return self.rows[0]

    @property
    def clips(self) -> list[InputFile]:
        return [row.files["audio"] for row in self.rows]

    @property
    def given(self) -> InputFile | None:
        return self.row.files[self.given_kind] if self.given_kind else None

    @property
    def systems(self) -> tuple[str, ...]:
        return tuple(row.system for row in self.rows)

    @property
    def seconds(self) -> float:
        played = [*self.clips, self.given] if self.given else self.clips
        return sum(file.seconds for file in played) + _SECONDS_TO_ANSWER


@dataclass(frozen=True)
class TestPlan:
    options: TestOptions
    drawn: list[DrawnRows]
    trials: list[Trial]  # Link n has `per_listener` of them from place (n - 1) * per_listener on, going round.
    per_listener: int
    links: int
    checks: list[AttentionCheck]
    left_out: list[str]

    @property
    def question(self) -> str:
        return self.options.question or QUESTIONS[self.options.kind]

    @property
    def minutes_a_listener(self) -> int:
        return max(1, round((self.per_listener + len(self.checks)) * _mean_seconds(self.trials) / 60))

    @property
    def summary(self) -> str:
        share = f"Each listener gets {self.per_listener:,} of the {len(self.trials):,} trials"
        share += f", in about {self.minutes_a_listener} min."
        ratings = self.options.ratings_per_trial
        if self.links == 1:
            return f"{share} All of them use the same page."
        share += f" For {ratings} ratings of each, give one of the {self.links:,} links in links.txt to each listener."
        return f"{share} A smaller --sample needs fewer." if self.links > _MANY_LISTENERS else share


def parse_options(
    test: str,
    question: str | None,
    sample: int | None,
    per_listener: int | None,
    ratings_per_trial: int,
    checks: int | None,
    most_failed_checks: int,
    level: bool,
    seed: int,
) -> TestOptions:
    kind = next((kind for kind in KINDS if kind == test.lower()), None)
    if kind is None:
        raise BadInput(f"--test {test}: give one of {', '.join(KINDS)}.")
    counts = {"--sample": sample, "--per-listener": per_listener, "--ratings-per-trial": ratings_per_trial}
    for option, count in counts.items():
        if count is not None and count < 1:
            raise BadInput(f"{option} {count}: give a number from 1 up.")
    if ratings_per_trial > 1000:
        raise BadInput("--ratings-per-trial: the limit is 1,000.")
    if question is not None and (
        not 0 < len(question.strip()) <= MOST_QUESTION_CHARACTERS or CONTROL_CHARACTER.search(question)
    ):
        raise BadInput(f"--question takes one line of up to {MOST_QUESTION_CHARACTERS} characters.")
    if abs(seed) >= 2**53:
        raise BadInput(f"--seed {seed}: give a number of at most 15 digits.")
    is_preference = kind == "preference"
    if is_preference and checks:
        raise BadInput("--checks goes with --test mos, cmos or smos. For pairs with attention checks, use cmos.")
    if checks is None:
        checks = 0 if is_preference else DEFAULT_CHECKS
    if not 0 <= checks <= MOST_CHECKS:
        raise BadInput(f"--checks {checks}: give a number from 0 to {MOST_CHECKS}.")
    if not 0 <= most_failed_checks < max(checks, 1):
        raise BadInput(f"--most-failed {most_failed_checks}: give a number from 0 up, and below that of the checks.")
    return TestOptions(
        kind=kind,
        question=question and question.strip(),
        sample=sample,
        per_listener=per_listener,
        ratings_per_trial=ratings_per_trial,
        checks=checks,
        most_failed_checks=most_failed_checks,
        level=level and not is_preference,
        seed=seed,
    )


def plan_test(rows: Sequence[UnscoredRow], exclusions: ExclusionIndex, options: TestOptions) -> TestPlan:
    """With takes, the first is played."""
    by_utterance: dict[Utterance, list[UnscoredRow]] = defaultdict(list)
    left_out = []
    for row in rows:
        utterance = row.utterance
        if row.take > 1:
            continue
        if why := exclusions.reason_for(row.system, row.set, utterance.language, utterance.id, options.kind):
            left_out.append(f"{row.files['audio'].location!s}: {why}")
        else:
            by_utterance[row.set, utterance.id].append(row)
    drawn = _draw(by_utterance, options)
    by_row = [_trials_of(own, options.kind, left_out) for own in drawn]
    trials = _in_latin_square_order([own for own in by_row if own])
    if not trials:
        needs = "two systems with different, readable clips" if KINDS[options.kind].compares_two else "readable clips"
        needs += ", and a prompt for each" if options.kind == "smos" else ""
        raise BadInput(f"There is nothing to rate. This test needs {needs}.{listing(left_out, 10)}")

    per_listener = _trials_a_listener(trials, options.per_listener)
    is_split = per_listener < len(trials)
    links = math.ceil(options.ratings_per_trial * len(trials) / per_listener) if is_split else 1
    counts = Counter((own[0].set, own[0].utterance.language) for own in drawn)
    drawn_rows = [DrawnRows(set=name, language=code, rows=counts[name, code]) for name, code in sorted(counts, key=str)]
    return TestPlan(options, drawn_rows, trials, per_listener, links, _checks(options), left_out)


def _draw(by_utterance: dict[Utterance, list[UnscoredRow]], options: TestOptions) -> list[list[UnscoredRow]]:
    """Languages take turns. Ranking by a hash keeps the draw the same when a system or a missing clip is added."""
    taken: Counter[tuple[str | None, str]] = Counter()
    turns = {}
    for key in sorted(by_utterance, key=lambda key: sha256_json([options.seed, *key])):
        group = (key[0], by_utterance[key][0].utterance.language)
        turns[key] = taken[group]
        taken[group] += 1
    in_set: Counter[str | None] = Counter()
    drawn = []
    for key in sorted(turns, key=turns.__getitem__):
        in_set[key[0]] += 1
        if options.sample is None or in_set[key[0]] <= options.sample:
            drawn.append(by_utterance[key])
    return drawn


def _trials_of(rows: Sequence[UnscoredRow], kind: TestKind, left_out: list[str]) -> list[Trial]:
    """For one utterance. What cannot be played or told apart is added to `left_out`."""
    given_kind = _given_kind(rows[0], kind)
    sounds = Counter(row.files["audio"].samples_sha256 for row in rows)
    usable = []
    for row in rows:
        audio = row.files["audio"]
        if audio.fault:
            left_out.append(f"{audio.location!s}: {audio.fault}")
        elif kind == "smos" and given_kind is None:
            left_out.append(f"{audio.location!s}: it has no readable prompt")
        elif KINDS[kind].compares_two and sounds[audio.samples_sha256] > 1:
            left_out.append(f"{audio.location!s}: the same as another system gave")
        else:
            usable.append(row)
    if KINDS[kind].compares_two:
        return [Trial(pair, given_kind) for pair in itertools.combinations(usable, 2)]
    one_for_each_file = {row.files["audio"].sha256: row for row in usable}
    return [Trial((row,), given_kind) for row in one_for_each_file.values()]


def _given_kind(row: UnscoredRow, kind: TestKind) -> str | None:
    """MOS and CMOS are about the clips alone, so they play no prompt."""
    wanted = {"preference": ("source", "prompt"), "cmos": ("source",), "smos": ("prompt", "source"), "mos": ()}[kind]
    return next((name for name in wanted if name in row.files and not row.files[name].fault), None)


def _in_latin_square_order(by_row: Sequence[list[Trial]]) -> list[Trial]:
    """Each round has every utterance once, and within each language the systems take turns.

    So any stretch of it has the systems and the languages about evenly, and as few utterances twice as it can.
    """
    next_start: dict[tuple[str | None, str], int] = {}
    starts = []
    for own in by_row:
        group = (own[0].row.set, own[0].row.utterance.language)
        starts.append(next_start.setdefault(group, len(next_start)))
        next_start[group] += 1
    ordered = []
    for turn in range(max(map(len, by_row), default=0)):
        for own, start in zip(by_row, starts, strict=True):
            if turn < len(own):
                ordered.append(own[(start + turn) % len(own)])
    return ordered


def _mean_seconds(trials: Sequence[Trial]) -> float:
    return sum(trial.seconds for trial in trials) / len(trials)


def _trials_a_listener(trials: Sequence[Trial], asked: int | None) -> int:
    if asked is not None:
        return min(asked, len(trials))
    that_fit = max(1, int(MINUTES_A_LISTENER * 60 / _mean_seconds(trials)))
    return len(trials) if len(trials) <= _ALL_IF_WITHIN * that_fit else that_fit


def _checks(options: TestOptions) -> list[AttentionCheck]:
    """By ear and by instruction in turn. Under the maker's own question, only an instruction has a known answer."""
    checks = []
    instructed = itertools.cycle(_INSTRUCTED_VALUES.get(options.kind, []))
    for number in range(options.checks):
        if number % 2 == 0 and options.question is None:
            checks.append(_CHECKS_BY_EAR[options.kind])
        else:
            checks.append(AttentionCheck(method="instruction", accepted=[next(instructed)]))
    return checks
