"""How many points each quirk of Ming-Freeform-Audio-Edit's scripts adds to accuracy and to no-edit WER."""

from collections.abc import Iterator, Sequence

from harness.bundle.provenance import Provenance
from harness.bundle.rows import Row
from harness.bundle.rules import ming_edit
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.transcripts import Transcribed, edit_was_made, ming_edit_of
from harness.records import Record

_ACCURACY = "edit_accuracy"
_NO_EDIT_WER = "no_edit_wer"

_ACCURACY_QUIRKS = {
    "deletion-passes-unmade": "deletions that pass unmade, as silence does",
    "final-stop-decides": "the full stop on the last word",
    "edit-out-of-place": "right edits at another position",
    "edit-cannot-be-judged": "rows that are wrong for every system",
    "later-changes-unchecked": "changes after the first, which are not checked",
    "deletion-sought-elsewhere": "deletions that are sought in the wrong place",
}


class Quirk(Record):
    metric: str
    name: str
    rows: int
    points: float  # As a fraction. Above 0, the quirk raises the total.


def edit_quirks(rows: Sequence[Row], provenance: Provenance) -> Iterator[Quirk]:
    """Accuracy is set against a fair verdict: whether the transcript is nearer to the edit than to the source."""
    judged = [row for row in rows if row.counts_toward(_ACCURACY)]
    if judged:
        weights = Estimate.of(judged, _ACCURACY, provenance.scales[_ACCURACY]).weights.tolist()
        counted = set()
        for flag, name in _ACCURACY_QUIRKS.items():
            gains = []
            for row, weight in zip(judged, weights, strict=True):
                if flag in row.flags and row.key not in counted:
                    counted.add(row.key)
                    gains.append(weight * (row.scores[_ACCURACY] - edit_was_made(_transcribed(row, provenance))))
            yield _quirk(_ACCURACY, name, gains)

    scored = [row for row in rows if row.counts_toward(_NO_EDIT_WER)]
    if scored:
        weights = Estimate.of(scored, _NO_EDIT_WER, provenance.scales[_NO_EDIT_WER]).weights.tolist()
        from_stops = []
        from_edits = []
        for row, weight in zip(scored, weights, strict=True):
            edit = ming_edit_of(_transcribed(row, provenance))
            transcript = row.transcript or ""
            an_error = weight / row.counts[_NO_EDIT_WER]["words"]
            if edit and "final-stop-counts" in row.flags:
                without = ming_edit.judge(edit, ming_edit.without_final_stop(edit, transcript)).no_edit_errors
                from_stops.append(an_error * (ming_edit.judge(edit, transcript).no_edit_errors.errors - without.errors))
            if edit and "edit-counts-as-unedited" in row.flags:
                from_edits.append(an_error * ming_edit.errors_of_the_edit_itself(edit, transcript))
        yield _quirk(_NO_EDIT_WER, "the full stop on the last word", from_stops)
        yield _quirk(_NO_EDIT_WER, "errors inside edits that were missed", from_edits)


def _transcribed(row: Row, provenance: Provenance) -> Transcribed:
    return Transcribed.of(row, row.transcript or "", provenance.languages[row.language])


def _quirk(metric: str, name: str, gains: Sequence[float]) -> Quirk:
    return Quirk(metric=metric, name=name, rows=sum(gain != 0 for gain in gains), points=sum(gains))
