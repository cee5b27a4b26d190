"""Works out which systems' rows a listener's answers are about. A file names its clips only by their hashes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from harness.bundle.listening import KINDS, Opinion
from harness.bundle.rows import Row
from harness.errors import BadInput, CheckFailed
from harness.files import sha256_json
from harness.inputs.ratings_files import Answer, RatingsFile


def clips_digest(rows: Sequence[Row]) -> str:
    """What the page of 0.2 wrote as its test: a hash of the systems' clips, whatever its seed."""
    return sha256_json(sorted([row.id, row.sha256_of("audio") or ""] for row in rows if row.take == 1))


@dataclass(frozen=True)
class Matched:
    opinions: list[Opinion]  # For a pair, `against` is the earlier system of the manifest.
    of_other_sets: int  # The number of answers about sets that these rows do not have.


class RatedClips:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.digest = clips_digest(rows)
        self._systems = list(dict.fromkeys(row.system for row in rows))
        self._sets = {row.set for row in rows}
        self._by_clip: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
        for row in rows:
            if row.take == 1:
                self._by_clip[row.id, row.sha256_of("audio")].append(row)

    def match(self, file: RatingsFile) -> Matched:
        """Raises `CheckFailed` for clips that are not these rows', and `BadInput` for answers that are ambiguous."""
        opinions: dict[tuple[str, str, str, str], Opinion] = {}
        of_other_sets = 0
        for answer in file.answers:
            sides = [self._rows_of(answer, digest, file) for digest in (answer.first, answer.second) if digest]
            if not any(sides) and self._is_of_another_set(answer, file):
                of_other_sets += 1
                continue
            if not all(sides):
                raise CheckFailed(f"the clips rated for {answer.id} are not those that the manifest names")
            for opinion in self._of_a_pair(answer, file, sides) if len(sides) == 2 else _of_a_clip(answer, sides[0]):
                key = (opinion.set or "", opinion.id, opinion.against or "", opinion.system)
                if key in opinions:
                    raise BadInput(f"the same clips are rated twice for {answer.id}. Save the file again from the page")
                opinions[key] = opinion
        if file.design:
            drawn = {(each.set, each.language) for each in file.design.drawn}
            if not drawn.issuperset((opinion.set, opinion.language) for opinion in opinions.values()):
                raise CheckFailed("its rows were in another language when the test was made")
        return Matched([opinions[key] for key in sorted(opinions)], of_other_sets)

    def _rows_of(self, answer: Answer, digest: str, file: RatingsFile) -> list[Row]:
        rows = self._by_clip.get((answer.id, digest), [])
        return [row for row in rows if file.format == 1 or row.set == answer.set]

    def _is_of_another_set(self, answer: Answer, file: RatingsFile) -> bool:
        """Format 1 names no set. Its answer may be of another one only if its page had other clips than these rows."""
        if None in self._sets:
            return False
        if file.format == 1:
            return file.test not in (None, self.digest)
        return answer.set is not None and answer.set not in self._sets

    def _of_a_pair(self, answer: Answer, file: RatingsFile, sides: list[list[Row]]) -> list[Opinion]:
        first = sides[0][0]
        second = sides[1][0]
        if any(len(side) > 1 for side in sides) or first is second or first.set != second.set:
            raise BadInput(f"two systems have the same file for {answer.id}, so its rating is ambiguous")
        against, system = sorted((first.system, second.system), key=self._systems.index)
        value = answer.value if first.system == against else KINDS[file.kind].from_the_other_side(answer.value)
        where = {"set": first.set, "id": first.id, "language": first.language}
        return [Opinion(**where, system=system, against=against, value=value)]


def _of_a_clip(answer: Answer, rows: list[Row]) -> list[Opinion]:
    """Where several systems gave the same file, it was played once, and its rating is that of each."""
    opinions = []
    for row in rows:
        given = row.sha256_of("prompt") or row.sha256_of("source")
        if answer.prompt and given and answer.prompt not in (row.sha256_of("prompt"), row.sha256_of("source")):
            raise CheckFailed(f"the prompt that was played for {answer.id} is not the one that the list names")
        opinions.append(Opinion(set=row.set, id=row.id, language=row.language, system=row.system, value=answer.value))
    return opinions
