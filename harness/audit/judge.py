"""Says what each difference between a bundle's row and the auditor's own means. It reads no file and runs no model.

A difference is false unless a rule here explains it, and nothing that the bundle asserts is such a rule.
"""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from harness.audit import authors_word
from harness.audit.fields import Difference, differences
from harness.bundle.checks.results import nearly_equal
from harness.bundle.provenance import Provenance
from harness.bundle.rows import Row, RowInput
from harness.bundle.rules import tables
from harness.bundle.rules.text import words_of
from harness.inputs.faults import Fault
from harness.inputs.input_files import InputFile

_SCORED_FIELDS = ("transcript", "scores", "counts", "excluded")
_SECONDS_APART = 0.01  # Decoders of lossy formats differ in the padding that they keep.
_COPIES_BY_SOUND_SINCE = 3  # The scoring revision since which those have been found as they are today.


class Meaning(Enum):
    FALSE = auto()
    UNCHECKED = auto()  # It may be nobody's fault, and it is no pass.
    REREAD = auto()  # Today's rules, or the auditor's decoder, give this. It passes only if no result moves with it.


class Ruling(NamedTuple):
    meaning: Meaning
    text: str
    metric: str | None = None  # The one that it is about.
    kind: str | None = None  # The kind of file that it is about.


@dataclass(frozen=True)
class Pair:
    """One row as the bundle has it, and as the auditor's side built it from these files."""

    claimed: Row
    found: Row
    files: Mapping[str, InputFile]
    kinds_read: Collection[str]  # The kinds of file that its metrics read.
    provenance: Provenance

    def differences(self) -> Iterator[Difference]:
        for difference in differences(_as_fields(self.claimed), _as_fields(self.found)):
            if not authors_word.is_listed(difference, authors_word.OF_A_ROW):
                yield difference

    def lacks(self, kind: str) -> bool:
        """Whether the author had this file and the auditor does not."""
        author_had_it = self.claimed.sha256_of(kind) is not None
        if self.provenance.imported:  # It records no hashes.
            author_had_it = kind == "audio" and bool(self.claimed.scores)
        return author_had_it and self.found.sha256_of(kind) is None

    @property
    def can_be_rescored(self) -> bool:
        return not any(self.lacks(kind) for kind in self.kinds_read)


def _as_fields(row: Row) -> dict[str, Any]:
    """Each flag is a field of its own, so that it is judged alone."""
    fields = row.model_dump()
    fields["flags"] = dict.fromkeys(row.flags, True)
    return fields


def _is_from_scoring(difference: Difference) -> bool:
    if difference.path[0] != "flags":
        return difference.path[0] in _SCORED_FIELDS
    flag = tables.flag_named(difference.path[1])
    return not (flag and (flag.of_file or flag.is_copy))


def judge_inputs(pair: Pair) -> list[Ruling]:
    """Every field that needs no model: the texts, the files' hashes and lengths, and the flags that those give."""
    rulings = []
    for kind, recorded in pair.claimed.inputs.items():
        if pair.lacks(kind):
            rulings.append(_on_a_lacking_file(pair, kind, recorded))
    for difference in pair.differences():
        if not _is_from_scoring(difference) and (ruling := _on_an_input(pair, difference)):
            rulings.append(ruling)
    return list(dict.fromkeys(rulings))


def _on_a_lacking_file(pair: Pair, kind: str, recorded: RowInput) -> Ruling:
    list_should_name_it = kind in pair.kinds_read and kind != "audio_alignment"
    if list_should_name_it and kind not in pair.files:
        return Ruling(Meaning.FALSE, f"{pair.claimed.name}: it has a {kind}, and your list names none")
    return Ruling(Meaning.UNCHECKED, f"you lack {recorded.path}", kind=kind)


def _on_an_input(pair: Pair, difference: Difference) -> Ruling | None:
    field = difference.path[0]
    if pair.provenance.imported:  # Another tool's file holds no audio, and need not hold the source's text.
        is_unrecorded = field in ("inputs", "flags") or (field in ("source_text", "edit") and not difference.claimed)
        if is_unrecorded:
            return None
    if field == "inputs":
        return _on_a_file(pair, difference)
    if field == "flags":
        return _on_a_flag_of_a_file(pair, difference)
    if field in ("text", "language", "source_text"):
        return Ruling(Meaning.FALSE, f"{pair.claimed.name}: its text or language is not that of your list")
    return Ruling(Meaning.FALSE, f"{pair.claimed.name}: {described(difference)}")


def described(difference: Difference) -> str:
    return f"{difference.name} is {difference.claimed} in the bundle, and you have {difference.found}"


def _on_a_file(pair: Pair, difference: Difference) -> Ruling | None:
    kind = difference.path[1]
    recorded = pair.claimed.inputs.get(kind)
    file = pair.files.get(kind)
    if pair.lacks(kind):
        return None  # It has its own ruling.
    if recorded is None and kind not in pair.kinds_read:
        return None  # A run records such a file only if it is there, to look for copies of it.
    if recorded is None or file is None:
        return Ruling(Meaning.FALSE, f"{pair.claimed.name}: only one side has a file for its {kind}")
    if recorded.sha256 != file.sha256 and (ruling := _on_other_bytes(pair, kind, recorded, file)):
        return ruling
    if difference.path[2] == "sha256":
        return None
    return _on_the_samples(pair, difference, recorded, file)


def _on_other_bytes(pair: Pair, kind: str, recorded: RowInput, file: InputFile) -> Ruling | None:
    hashes = f"{recorded.path}: the bundle has {recorded.sha256 or 'no file'}, and you have {file.sha256}"
    if recorded.sha256 is None and _was_read_otherwise(pair, kind):
        return Ruling(Meaning.UNCHECKED, f"{recorded.path}: a later fix changed how it is read", kind=kind)
    if recorded.sha256 is None or not file.is_recorded_as(recorded):
        return Ruling(Meaning.FALSE, hashes, kind=kind)
    if kind == "audio":
        return None  # Audio may be released in another lossless format. Its samples are what was scored.
    # The fingerprint says which prompts were used by the hashes of their bytes, so equal samples are not enough.
    if isinstance(file.location, bytes) or file.location.suffix.lower() == posixpath.splitext(recorded.path)[1].lower():
        return Ruling(Meaning.FALSE, hashes, kind=kind)
    return Ruling(Meaning.UNCHECKED, f"you have {recorded.path} in another format, so its hash is unchecked", kind=kind)


def _on_the_samples(pair: Pair, difference: Difference, recorded: RowInput, file: InputFile) -> Ruling | None:
    field = difference.path[2]
    if difference.claimed is None and pair.provenance.scoring_revision == 1:
        return None  # Revision 1 recorded only the hash of a file's bytes. See `records.results_that_move`.
    if (
        field == "seconds"
        and not file.is_lossless
        and nearly_equal(difference.claimed, difference.found, _SECONDS_APART)
    ):
        return None
    if field == "samples_sha256" and not file.is_lossless and difference.claimed and difference.found:
        return Ruling(Meaning.REREAD, "your decoder of a lossy format gives slightly other samples")
    return Ruling(Meaning.FALSE, f"{recorded.path}: {described(difference)}", kind=difference.path[1])


def _on_a_flag_of_a_file(pair: Pair, difference: Difference) -> Ruling | None:
    name = difference.path[1]
    flag = tables.flag_named(name)
    kind = name.rpartition("-")[2]  # As in silent-prompt and same-as-prompt.
    is_a_copy_flag = flag is not None and flag.is_copy
    if pair.lacks(kind) or (is_a_copy_flag and pair.lacks("audio")):
        return None
    if not is_a_copy_flag and kind not in pair.claimed.inputs:
        return None  # It describes a file that the author's run did not record.
    if _was_read_otherwise(pair, kind) or _is_a_later_flag(pair, difference):
        return _flag_of_todays_rules(difference)
    replaces_upsampled = name == f"upsampled-{kind}" and f"no-speech-{kind}" in pair.found.flags
    if replaces_upsampled and pair.provenance.scoring_revision < tables.FLAGS["no-speech"].since:
        return _flag_of_todays_rules(difference)
    is_found_by_sound = is_a_copy_flag and kind in pair.files
    if is_found_by_sound and pair.provenance.scoring_revision < _COPIES_BY_SOUND_SINCE:
        return _flag_of_todays_rules(difference)
    if is_a_copy_flag and difference.claimed and pair.provenance.scoring_revision < _COPIES_BY_SOUND_SINCE:
        return _flag_of_todays_rules(difference)  # A row that two lists share was a duplicate then.
    if is_a_copy_flag and pair.provenance.scoring_revision == 1:  # It knew only copies with the same bytes.
        return _flag_of_todays_rules(difference)
    return Ruling(Meaning.FALSE, f"{pair.claimed.name}: {_flag_text(difference)}")


def _is_a_later_flag(pair: Pair, difference: Difference) -> bool:
    flag = tables.flag_named(difference.path[1])
    return bool(difference.found) and flag is not None and flag.since > pair.provenance.scoring_revision


def _flag_of_todays_rules(difference: Difference) -> Ruling:
    return Ruling(
        Meaning.REREAD, f"today's rules {'add' if difference.found else 'drop'} the flag {difference.path[1]}"
    )


def _flag_text(difference: Difference) -> str:
    side = "your files give" if difference.found else "the bundle has"
    return f"only {side} the flag {difference.path[1]}"


def _was_read_otherwise(pair: Pair, kind: str) -> bool:
    """Whether the bundle's scoring revision really read this file otherwise than today's does."""
    recorded = pair.claimed.inputs.get(kind)
    file = pair.files.get(kind)
    if recorded is None or file is None:
        return False
    if recorded.samples_sha256 is not None and recorded.samples_sha256 == file.samples_sha256:
        return False  # The bundle itself shows today's samples.
    revision = pair.provenance.scoring_revision
    was_not_looked_for = revision == 1 and recorded.sha256 is None and file.path.lower().endswith(".opus")
    return was_not_looked_for or file.read_since > revision


def judge_scores(pair: Pair, out_of_memory: Collection[str]) -> list[Ruling]:
    """Every field that a model gives. `out_of_memory` are the metrics that the auditor's machine could not score."""
    if pair.provenance.imported:
        return _on_an_imported_transcript(pair)
    of_scores = [difference for difference in pair.differences() if _is_from_scoring(difference)]
    rulings: dict[str | None, Ruling] = {}
    for difference in of_scores:
        if difference.path[0] != "flags" and (ruling := _on_a_score(pair, difference, out_of_memory)):
            rulings.setdefault(ruling.metric, ruling)  # The first says it best: the score comes before its counts.
    if None in rulings and any(pair.provenance.scales[metric].from_transcript for metric in rulings if metric):
        del rulings[None]  # The transcript's difference is already named with its metric.
    if rulings:  # The flags follow from the scores, whose difference is already named.
        return list(rulings.values())

    flag_rulings = []
    for difference in of_scores:
        if difference.path[0] != "flags":
            continue
        if _is_a_later_flag(pair, difference):
            flag_rulings.append(_flag_of_todays_rules(difference))
        else:
            flag_rulings.append(_false_unless_read_otherwise(pair, _flag_text(difference), None))
    return flag_rulings


def _on_a_score(pair: Pair, difference: Difference, out_of_memory: Collection[str]) -> Ruling | None:
    field = difference.path[0]
    if field == "transcript":
        return _false_unless_read_otherwise(pair, "the transcripts differ", None)
    metric = difference.path[1]
    if metric not in pair.provenance.scales:
        return Ruling(Meaning.FALSE, described(difference))
    if field in ("scores", "counts") and nearly_equal(difference.claimed, difference.found, _tolerance_of(metric)):
        return None
    if all(str(reason).startswith(Fault.PLUGIN_ERROR) for reason in (difference.claimed, difference.found)):
        return None  # The plug-in failed on both sides, and its message may differ between machines.
    if field == "counts" and difference.claimed is None and pair.provenance.scoring_revision == 1:
        return None  # Pitch DTW had no counts then. `verify` requires those that a total rests on.

    label = pair.provenance.scales[metric].label
    text = f"{label}: claimed {_shown(pair, pair.claimed, metric)}, found {_shown(pair, pair.found, metric)}"
    if field != "scores" and len(difference.path) > 2:
        text = f"{label}: {described(difference)}"
    if metric in out_of_memory:
        return Ruling(Meaning.UNCHECKED, f"{text}; your machine ran out of memory", metric)
    if ran_out_of_memory(pair.claimed, metric):
        return Ruling(Meaning.UNCHECKED, f"{text}; the author's machine ran out of memory", metric)
    return _false_unless_read_otherwise(pair, text, metric)


def _tolerance_of(metric: str) -> float:
    return tables.rules_of(metric).tolerance


def _shown(pair: Pair, row: Row, metric: str) -> str:
    if metric in row.scores:
        return f"{pair.provenance.scales[metric].scaled(row.scores[metric]):.6g}"
    return f"no score ({row.excluded[metric].reason})" if metric in row.excluded else "nothing"


def ran_out_of_memory(row: Row, metric: str) -> bool:
    why = row.excluded.get(metric)
    return why is not None and not why.declared and why.reason.startswith(Fault.OUT_OF_MEMORY)


def _false_unless_read_otherwise(pair: Pair, text: str, metric: str | None) -> Ruling:
    is_read_otherwise = any(_was_read_otherwise(pair, kind) for kind in pair.kinds_read)
    if is_read_otherwise or (metric is not None and _has_a_textgrid_that_no_longer_fits(pair, metric)):
        return Ruling(Meaning.UNCHECKED, f"{text}; a later fix changed how its files are read", metric)
    return Ruling(Meaning.FALSE, text, metric)


def _has_a_textgrid_that_no_longer_fits(pair: Pair, metric: str) -> bool:
    """Revision 1 did not require a TextGrid to be as long as its clip."""
    why = pair.found.excluded.get(metric)
    if why is None or pair.provenance.scoring_revision > 1:
        return False
    return why.reason.startswith(Fault.OTHER_DURATION) and why.file in ("alignment", "audio_alignment")


def _on_an_imported_transcript(pair: Pair) -> list[Ruling]:
    """Tools differ in the spaces and marks that they keep, so only the words count."""
    if pair.claimed.transcript is None:
        return []
    rules = pair.provenance.languages[pair.claimed.language]
    if words_of(pair.claimed.transcript, rules) == words_of(pair.found.transcript or "", rules):
        return []
    text = "the imported transcript has other words than ours; another tool's recogniser need not agree with ours"
    return [Ruling(Meaning.UNCHECKED, text, tables.WER)]
