"""Adds the systems, sets or metrics of other bundles to a result."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from harness.bundle.contents import Facts
from harness.bundle.origins import SystemGeneration
from harness.bundle.pins import ModelRecord
from harness.bundle.provenance import MergedFrom, Provenance, RunRecord, SetRecord, excluded_files
from harness.bundle.rows import Row, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.standing import listed_in, model_label, recognised
from harness.errors import BadInput
from harness.publishing.added_manifest import manifest_of_all
from harness.publishing.added_rows import rows_of_set
from harness.publishing.bundles import Bundle

T = TypeVar("T")


def add_bundles(bundles: Mapping[str, Bundle]) -> Facts:
    """They are keyed by their paths. Together they must score every system on every set, by that set's metrics."""
    _require_addable(bundles)
    provenance = _joined_scorers(bundles)
    systems = list(dict.fromkeys(system for bundle in bundles.values() for system in bundle.manifest.systems))
    rows: list[Row] = []
    sets = []
    for set_name in dict.fromkeys(name for bundle in bundles.values() for name in bundle.manifest.lists):
        with_the_set = {path: bundle for path, bundle in bundles.items() if set_name in bundle.manifest.lists}
        records = [bundle.provenance.set_named(set_name) for bundle in with_the_set.values()]
        metrics = tables.in_table_order(list(dict.fromkeys(name for record in records for name in record.metrics)))
        own = rows_of_set(with_the_set, set_name, systems, metrics)
        sets.append(_set_record(records, own, metrics))
        rows += own
    rows = with_copy_flags(rows)
    text, manifest = manifest_of_all(list(bundles.values()))
    generations: dict[tuple[str, str | None], SystemGeneration] = {}
    for each in (each for bundle in bundles.values() for each in bundle.generations):
        generations.setdefault((each.system, each.set), each)
    licences = [note for bundle in bundles.values() for note in bundle.provenance.licences]
    changes = {
        "sets": sets,
        "runs": [run for bundle in bundles.values() for run in _runs_of(bundle)],
        "inputs_pinned": manifest.checksums is not None,
        "excluded_files": excluded_files(rows),
        "licences": list(dict.fromkeys(licences)),
    }
    return Facts(text, manifest, rows, (), provenance.model_copy(update=changes), list(generations.values()))


def _require_addable(bundles: Mapping[str, Bundle]) -> None:
    for path, bundle in bundles.items():
        if bundle.provenance.imported:
            raise BadInput(f"{path} was imported, so it cannot be merged. `export` and `rank` take several bundles.")
        if bundle.manifest.ratings or bundle.ratings or bundle.listening:
            raise BadInput(f"{path} holds a listening test, so it cannot be merged. Run one manifest with all of it.")
    if len({bool(bundle.manifest.sets) for bundle in bundles.values()}) > 1:
        raise BadInput("Some of the bundles have named sets and some have one list. Score all with the same manifest.")


def _agreed(
    bundles: Mapping[str, Bundle], part: Callable[[Provenance], Mapping[str, T]], shown: Callable[[T], str] = str
) -> dict[str, T]:
    """The entries of one part of every provenance. Two entries of one name must read the same."""
    entries: dict[str, tuple[str, T]] = {}
    for path, bundle in bundles.items():
        for name, value in part(bundle.provenance).items():
            first_path, first = entries.setdefault(name, (path, value))
            if shown(first) != shown(value):
                raise BadInput(
                    f"{first_path} and {path} were not scored alike: {name} is {shown(first)} in one and "
                    f"{shown(value)} in the other. Score one of them again."
                )
    return {name: value for name, (_, value) in entries.items()}


def _joined_scorers(bundles: Mapping[str, Bundle]) -> Provenance:
    first = next(iter(bundles.values())).provenance
    _agreed(bundles, lambda each: {"the protocol": each.protocol, "the rule for intervals": each.intervals})
    _agreed(bundles, lambda each: {"the scoring revision": each.scoring_revision})
    models: dict[str, ModelRecord] = _agreed(bundles, lambda each: each.models, model_label)
    plugins = _agreed(bundles, lambda each: each.plugins or {}, lambda plugin: f"the plug-in {plugin.sha256[:16]}")
    settings = _agreed(bundles, lambda each: each.settings)
    scales = _agreed(bundles, lambda each: each.scales)
    protocol = tables.PROTOCOLS[first.protocol]
    changes = {
        "settings": settings,
        "our_choices": protocol.choices_left_open(settings, models),
        "languages": protocol.languages_under(settings),
        "scales": {name: scales[name] for name in tables.in_table_order(list(scales))},
        "models": models,
        "plugins": plugins or None,
    }
    return first.model_copy(update=changes)


def _set_record(records: Sequence[SetRecord], rows: Sequence[Row], metrics: list[str]) -> SetRecord:
    labels: dict[str, list[str]] = {}
    for record in records:
        labels = (record.take_labels or {}) | labels
    changes = {
        "recognised_as": recognised(listed_in(rows)),
        "metrics": metrics,
        "takes": {system: own[-1].take for system, own in grouped(rows, lambda row: row.system).items()},
        "take_labels": labels or None,
    }
    return records[0].model_copy(update=changes)


def _runs_of(bundle: Bundle) -> list[RunRecord]:
    """Each says which bundle it came from. Those of an earlier merge already do."""
    source = MergedFrom(
        bundle_id=bundle.id,
        systems=list(bundle.manifest.systems),
        sets=list(bundle.manifest.lists),
        metrics=bundle.provenance.metrics,
    )
    return [run.model_copy(update={"merged_from": run.merged_from or source}) for run in bundle.provenance.runs]
