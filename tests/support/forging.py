"""Forgeries that add up: whatever is derived from the false facts is derived again, as a careful forger would."""

from dataclasses import fields, replace

from harness.bundle.contents import Facts
from harness.bundle.provenance import excluded_files
from harness.publishing.bundles import assemble, save


def facts_of(bundle):
    return Facts(**{field.name: getattr(bundle, field.name) for field in fields(Facts)})


def forged(bundle, out, rows=None, **provenance):
    rows = list(bundle.rows if rows is None else rows)
    provenance = bundle.provenance.model_copy(update={"excluded_files": excluded_files(rows), **provenance})
    save(assemble(replace(facts_of(bundle), rows=rows, provenance=provenance)), out)
    return out


def with_file(row, kind, **changes):
    return row.model_copy(update={"inputs": row.inputs | {kind: row.inputs[kind].model_copy(update=changes)}})


def with_score(row, metric, score):
    return row.model_copy(update={"scores": row.scores | {metric: score}})
