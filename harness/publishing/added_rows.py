"""One set's rows, out of several bundles that each have some of its systems or metrics."""

from collections.abc import Mapping, Sequence

from harness.bundle.checks.results import nearly_equal
from harness.bundle.contents import Contents
from harness.bundle.rows import LISTED_FILES, Row, RowKey
from harness.bundle.rules.tables import rules_of
from harness.errors import BadInput


def rows_of_set(
    bundles: Mapping[str, Contents], set_name: str | None, systems: Sequence[str], metrics: Sequence[str]
) -> list[Row]:
    """By system, then by take, then in the order of the first bundle's list."""
    where = f" of {set_name}" if set_name else ""
    rows_by_path = {path: bundle.rows_by_set()[set_name] for path, bundle in bundles.items()}
    listed = _one_list(rows_by_path, where)
    takes: dict[str, tuple[str, int]] = {}
    for path, bundle in bundles.items():
        for system, count in bundle.provenance.set_named(set_name).takes.items():
            first_path, first_count = takes.setdefault(system, (path, count))
            if count != first_count:
                raise BadInput(f"{system} has {first_count} take(s){where} in {first_path}, and {count} in {path}.")

    joined: dict[RowKey, tuple[str, Row]] = {}
    for path, rows in rows_by_path.items():
        for row in rows:
            first_path, first = joined.setdefault(row.key, (path, row))
            if first is not row:
                joined[row.key] = first_path, _with_scores_of(first, row, f"{first_path} and {path}")

    ordered = []
    for system in systems:
        sample = joined.get((system, set_name, 1, next(iter(listed))))
        scored = {*sample[1].scores, *sample[1].excluded} if sample else set()
        if lacking := [metric for metric in metrics if metric not in scored]:
            raise BadInput(
                f"No bundle has {', '.join(lacking)} for {system} on the list{where}, and a result has every score of "
                "every system. Score that too, or give the bundles to `export` as they are."
            )
        for take in range(1, takes[system][1] + 1):
            for row_id, first in listed.items():
                _, row = joined[system, set_name, take, row_id]
                ordered.append(
                    row if row.columns == first.columns else row.model_copy(update={"columns": first.columns})
                )
    return ordered


def _one_list(rows_by_path: Mapping[str, Sequence[Row]], where: str) -> dict[str, Row]:
    """A row for each utterance. A list's file may differ, as long as it says the same of each row."""
    lists = {path: {row.id: row for row in rows} for path, rows in rows_by_path.items()}
    (first_path, first), *others = lists.items()
    facts: dict[tuple[str, str], tuple[str, object]] = {}
    for path, own in others:
        if own.keys() != first.keys():
            example = min(own.keys() ^ first.keys())
            raise BadInput(f"{first_path} and {path} have different lists{where}: only one has the row {example}.")
    for path, own in lists.items():
        for row in own.values():
            said: dict[str, object] = {"text": (row.text, row.source_text, row.edit), "language": row.language}
            said |= {kind: row.sha256_of(kind) for kind in LISTED_FILES if kind in row.inputs}
            for name, value in said.items():
                other_path, other = facts.setdefault((row.id, name), (path, value))
                if value != other:
                    raise BadInput(f"{other_path} and {path} have different lists{where}: {row.id} has another {name}.")
    return first


def _with_scores_of(row: Row, other: Row, paths: str) -> Row:
    """Where both have a metric, the first's figures stay, and the other's must agree with them."""
    if row.sound_of("audio") != other.sound_of("audio") or row.recording != other.recording:
        raise BadInput(
            f"{paths} have other audio for {row.name}. If these are two systems, give each its own name when you "
            "score it, with --name or --system."
        )
    for metric in {*row.scores, *row.excluded} & {*other.scores, *other.excluded}:
        is_same_score = nearly_equal(row.scores.get(metric), other.scores.get(metric), rules_of(metric).tolerance)
        if not is_same_score or row.excluded.get(metric) != other.excluded.get(metric):
            raise BadInput(f"{paths} both have {metric} for {row.name}, and disagree on it. Leave one of them out.")
    changes = {
        "transcript": other.transcript if row.transcript is None else row.transcript,
        "inputs": other.inputs | row.inputs,
        "scores": other.scores | row.scores,
        "counts": other.counts | row.counts,
        "flags": tuple(sorted({*row.flags, *other.flags})),
        "excluded": other.excluded | row.excluded,
    }
    return row.model_copy(update=changes)
