"""Takes a folder that `generate` wrote as a system: finds the record's set that serves a list, and its takes."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.generation import GeneratedSet, Generation, text_digest
from harness.inputs.generated import journals_in, take_folder
from harness.inputs.system_folders import Take
from harness.inputs.utterances import UtteranceList

NOT_TRIED = "not-tried"


@dataclass(frozen=True)
class GeneratedFolder:
    """One set's part of the folder."""

    journals: list[Path]
    takes: list[Take]
    generation: Generation  # With only this set's rows, under the name that the set has in this run.

    def failures(self, take: int, ids: list[str]) -> dict[str, str]:
        """Why each row of a take has no audio, by its ID."""
        failures = dict.fromkeys(ids, NOT_TRIED)
        for row in self.generation.rows:
            if row.take == take and row.id in failures:
                if row.audio is None:
                    failures[row.id] = row.attempts[-1].outcome
                else:
                    del failures[row.id]
        return failures


def generated_set(
    folder: Path, generation: Generation, set_name: str | None, utterances: UtteranceList
) -> GeneratedFolder | None:
    """None if the folder was generated from other lists."""
    made_as = _set_for(generation, set_name, utterances)
    if made_as is None:
        return None
    rows = [row for row in generation.rows if row.set == made_as.name]
    if made_as.name != set_name:
        rows = [row.model_copy(update={"set": set_name}) for row in rows]
    takes = [Take(take_folder(folder, made_as.name, take)) for take in range(1, generation.settings.takes + 1)]
    return GeneratedFolder(journals_in(folder), takes, generation.model_copy(update={"rows": rows}))


def _set_for(generation: Generation, set_name: str | None, utterances: UtteranceList) -> GeneratedSet | None:
    """By the list's hash, or else by the set's name, or else by the rows: a list may be a part of the one generated."""
    sets = generation.settings.sets
    of_this_list = [each for each in sets if each.sha256 == utterances.sha256]
    of_this_name = [each for each in of_this_list or sets if each.name == set_name]
    if of_this_name or of_this_list:
        return (of_this_name or of_this_list)[0]
    listed = {(entry.utterance.id, text_digest(entry.utterance.text)) for entry in utterances.entries}
    shared_rows = Counter(row.set for row in generation.rows if (row.id, row.text_sha256) in listed)
    if not shared_rows:
        return None
    return max(sets, key=lambda each: shared_rows[each.name])
