"""The listeners' files of a manifest, as answers about its rows. No answer is lost, moved or counted twice."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from harness.bundle.contents import Facts
from harness.bundle.listening import Listener, ListeningTest, Opinion, scales_of
from harness.bundle.rows import Rating
from harness.bundle.rules.tables import PREFERENCE, PREFERENCE_SCALE
from harness.errors import BadInput, CheckFailed, listing
from harness.inputs.data_folder import DataFolder
from harness.inputs.dataset import UnscoredRow, without_scores
from harness.inputs.rated_clips import RatedClips
from harness.inputs.ratings_files import RatingsFile, find_ratings_files, read_ratings_file
from harness.progress import Progress

_MOST_NAMES = 5


@dataclass(frozen=True)
class RatedFile:
    """One listener's file, with the rows that its answers are about."""

    path: Path
    sha256: str
    file: RatingsFile
    opinions: list[Opinion]


@dataclass(frozen=True)
class Answers:
    """What a bundle keeps of the listeners' files."""

    ratings: list[Rating] = field(default_factory=list)
    tests: list[ListeningTest] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, files: Mapping[int, RatedFile]) -> Self:
        """The files go by their listeners' numbers."""
        ratings = []
        by_series: dict[str, list[RatedFile]] = defaultdict(list)
        for number, each in files.items():
            if each.file.kind == PREFERENCE:
                ratings += [_as_rating(opinion, f"listener-{number}") for opinion in each.opinions]
            if each.file.design:
                by_series[each.file.design.series].append(each)
        tests = [_as_test(series) for series in by_series.values()]
        return cls(ratings, tests, [each.sha256 for each in files.values()])

    def added_to(self, facts: Facts) -> Facts:
        scales = facts.provenance.scales | ({PREFERENCE: PREFERENCE_SCALE} if self.ratings else {})
        provenance = facts.provenance.model_copy(
            update={"scales": scales | scales_of(self.tests), "ratings_files": self.hashes}
        )
        return replace(facts, ratings=self.ratings, listening=self.tests, provenance=provenance)

    def require_own_names(self, metrics: Sequence[str]) -> None:
        for name in scales_of(self.tests):
            if name in metrics:
                raise BadInput(f"The plug-in metric {name} has the name of a listening test. Give it another name.")


def _as_rating(opinion: Opinion, listener: str) -> Rating:
    where = {"set": opinion.set, "id": opinion.id, "language": opinion.language}
    return Rating(listener=listener, **where, a=opinion.against or "", b=opinion.system, preference=opinion.value)


def _as_test(series: Sequence[RatedFile]) -> ListeningTest:
    """A test that was made again with more clips is described by its fullest page."""
    designs = [each.file.design for each in series if each.file.design]
    listeners = []
    for each in series:
        opinions = [] if each.file.kind == PREFERENCE else each.opinions
        listeners.append(Listener(file=each.sha256, link=each.file.link, checks=each.file.checks, opinions=opinions))
    return ListeningTest(design=max(designs, key=lambda design: design.trials), listeners=listeners)


@dataclass(frozen=True)
class RatingsFiles:
    """Read once, so that the ratings used are those that were hashed."""

    files: dict[Path, RatingsFile]
    hashes: dict[Path, str]
    unreadable: list[str]
    passed_over: list[Path]

    @classmethod
    def read(cls, written: Sequence[str], data: DataFolder) -> Self:
        paths, passed_over = find_ratings_files(written, data)
        read = cls({}, {}, [], passed_over)
        for path in paths:
            try:
                read.files[path], read.hashes[path] = read_ratings_file(path)
            except BadInput as error:
                read.unreadable.append(str(error))
        return read

    def answers_about(self, rows: Sequence[UnscoredRow], progress: Progress) -> Answers:
        """Raises with every file that cannot be used, and notes what it leaves out."""
        if not (self.files or self.unreadable):
            return Answers()
        clips = RatedClips([without_scores(row) for row in rows])
        latest, faults = latest_of_each_listener(self.files)
        faults = [*self.unreadable, *faults]
        are_other_clips = False
        of_other_sets = 0
        rated = []
        for path, file in latest.items():
            try:
                matched = clips.match(file)
            except (BadInput, CheckFailed) as error:
                are_other_clips |= isinstance(error, CheckFailed)
                faults.append(f"{path}: {error}.")
                continue
            of_other_sets += matched.of_other_sets
            if matched.opinions:
                rated.append(RatedFile(path, self.hashes[path], file, matched.opinions))
        faults += _rival_tests(rated, clips.digest)
        if faults:
            raise (CheckFailed if are_other_clips else BadInput)(f"These ratings cannot be used:{listing(faults)}")
        self._note_what_is_left_out(latest, of_other_sets, progress)
        return Answers.of(dict(enumerate(rated, 1)))

    def _note_what_is_left_out(
        self, latest: Mapping[Path, RatingsFile], of_other_sets: int, progress: Progress
    ) -> None:
        if self.passed_over:
            names = listing(map(str, self.passed_over), _MOST_NAMES)
            progress.note(f"These files lie among the ratings, and are not read as ratings:{names}")
        if earlier := [str(path) for path in self.files if path not in latest]:
            names = listing(earlier, _MOST_NAMES)
            progress.note(f"Each listener counts once, so these copies and earlier files are not used:{names}")
        if of_other_sets:
            progress.note(f"{of_other_sets:,} answer(s) are about sets that this run does not have, and are left out.")


def latest_of_each_listener(files: Mapping[Path, RatingsFile]) -> tuple[dict[Path, RatingsFile], list[str]]:
    """In the files' order; and a line for each listener whose latest file cannot be told."""
    by_listener: dict[tuple[str | None, str], list[Path]] = defaultdict(list)
    for path, file in files.items():
        by_listener[file.test if file.design else None, file.listener].append(path)
    latest = set()
    faults = []
    for paths in by_listener.values():
        last = max(paths, key=lambda path: (files[path].revision or 0, len(files[path].answers)))
        latest.add(last)
        for path in paths:
            if not _is_superseded(files[path], files[last]):
                faults.append(
                    f"{path} and {last} are from one listener, and give different answers. "
                    "Neither says which is the later: ask the listener, and take the other away."
                )
    return {path: file for path, file in files.items() if path in latest}, faults


def _is_superseded(file: RatingsFile, later: RatingsFile) -> bool:
    """The page never takes an answer back, so a later file has every trial of an earlier one."""
    if (file.revision or 0) < (later.revision or 0):
        return set(_trials_in(file)) <= set(_trials_in(later))
    return set(file.answers) <= set(later.answers) and set(file.checks) <= set(later.checks)


def _trials_in(file: RatingsFile) -> list[tuple[str, str, str | None]]:
    return [(answer.id, answer.first, answer.second) for answer in file.answers]


def _rival_tests(files: Sequence[RatedFile], clips_digest: str) -> list[str]:
    """Tests of one kind may stand side by side, as for two sets. Two that would go into the same total may not."""
    tests: list[list[RatedFile]] = []
    for each in files:
        same = (test for test in tests if all(_is_same_test(each.file, other.file, clips_digest) for other in test))
        if test := next(same, None):
            test.append(each)
        else:
            tests.append([each])
    faults = []
    for larger, smaller in itertools.combinations(sorted(tests, key=len, reverse=True), 2):
        if not _totals_of(larger).isdisjoint(_totals_of(smaller)):
            faults.append(
                f"{_names(smaller)}: it was saved from another test, such as a pilot, than {_names(larger)}. "
                "Keep the files of one test, and move the others away."
            )
    return faults


def _totals_of(test: Sequence[RatedFile]) -> set[tuple[str, str | None, str, str | None]]:
    return {(each.file.kind, one.set, one.system, one.against) for each in test for one in each.opinions}


def _names(test: Sequence[RatedFile]) -> str:
    names = ", ".join(str(each.path) for each in test[:_MOST_NAMES])
    more = f" and {len(test) - _MOST_NAMES} more" if len(test) > _MOST_NAMES else ""
    design = test[0].file.design
    return f"{names}{more} (--seed {design.seed})" if design else f"{names}{more}"


def _is_same_test(one: RatingsFile, other: RatingsFile, clips_digest: str) -> bool:
    if one.design and other.design:
        return one.test == other.test or one.design.series == other.design.series
    if one.design or other.design:
        return False
    if one.test is None or other.test is None:  # The page of 0.1 names no test.
        return {one.test, other.test} <= {None, clips_digest}
    return one.test == other.test and _have_the_same_order_and_sides(one, other)


def _have_the_same_order_and_sides(one: RatingsFile, other: RatingsFile) -> bool:
    """The page of 0.2 wrote no seed, but its seed gave every listener the same order and the same sides."""
    ours = _trials_in(one)
    theirs = _trials_in(other)
    mirrored = {(row_id, second, first) for row_id, first, second in theirs}
    shared = set(ours) & set(theirs)
    is_in_the_same_order = [each for each in ours if each in shared] == [each for each in theirs if each in shared]
    return is_in_the_same_order and mirrored.isdisjoint(ours)
