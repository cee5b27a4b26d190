"""One system of a bundle, and what differs between two of them other than their scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.bundle.contents import Contents
from harness.bundle.rows import LISTED_FILES, Row, grouped
from harness.bundle.rules import tables
from harness.bundle.standing import Scorer, model_label, scorer_of

Takes = list[Row]
"""One utterance's rows, a row for each take."""


@dataclass(frozen=True)
class Side:
    label: str
    system: str
    contents: Contents

    def rows_in(self, set_name: str | None) -> list[Row]:
        return [row for row in self.contents.rows if (row.system, row.set) == (self.system, set_name)]

    def metrics_in(self, set_name: str | None) -> list[str]:
        return next(each.metrics for each in self.contents.provenance.sets if each.name == set_name)

    def scorer(self, rows: Sequence[Row], metric: str) -> Scorer:
        return scorer_of(rows, [metric], self.contents.provenance)


@dataclass(frozen=True)
class SetPair:
    """A set of each side. Their utterances go by ID."""

    name: str | None
    name_in_b: str | None
    a: dict[str, Takes]
    b: dict[str, Takes]
    paired: dict[str, tuple[Takes, Takes]]  # Those with the same text, language and given files on both sides.


def same_task(a: Row, b: Row, by_files: bool) -> bool:
    """A file that only one run's metrics needed does not make the lists differ."""
    if (a.id, a.text, a.language, a.source_text, a.edit) != (b.id, b.text, b.language, b.source_text, b.edit):
        return False
    kinds = {"prompt", *(a.inputs.keys() & b.inputs.keys() & set(LISTED_FILES))} if by_files else ()
    return all(a.sha256_of(kind) == b.sha256_of(kind) or a.sound_of(kind) == b.sound_of(kind) for kind in kinds)


def pair_sets(a: Side, b: Side) -> list[SetPair]:
    """Each of A's sets with B's that shares most utterances, whatever their names. A lone set needs to share none."""
    by_files = not (a.contents.provenance.imported or b.contents.provenance.imported)
    theirs = {name: grouped(b.rows_in(name), lambda row: row.id) for name in b.contents.manifest.lists}
    pairs = []
    for name in a.contents.manifest.lists:
        ours, candidates = grouped(a.rows_in(name), lambda row: row.id), []
        for other, own in theirs.items():
            paired = {
                k: (rows, own[k]) for k, rows in ours.items() if k in own and same_task(rows[0], own[k][0], by_files)
            }
            candidates.append(SetPair(name, other, ours, own, paired))
        best = max(candidates, key=lambda pair: (len(pair.paired), pair.name == pair.name_in_b))
        if best.paired or name == best.name_in_b or len(theirs) == len(a.contents.manifest.lists) == 1:
            pairs.append(best)
    return pairs


def audio_differences(pairs: Sequence[SetPair]) -> Iterator[str]:
    sounds = [
        [[row.sha256_of("audio") for row in takes] for takes in both] for p in pairs for both in p.paired.values()
    ]
    if changed := sum(ours != theirs for ours, theirs in sounds):
        yield f"{changed} of {len(sounds)} generated files differ"


def list_differences(a: Side, b: Side, pairs: Sequence[SetPair]) -> Iterator[str]:
    for letter, side, matched in (("A", a, [p.name for p in pairs]), ("B", b, [p.name_in_b for p in pairs])):
        for name in side.contents.manifest.lists:
            if name not in matched:
                yield f"the set {name} is only in {letter}" if name else f"the list of {letter} is not in the other"
    for pair in pairs:
        where = f" in {pair.name}" if pair.name else ""
        for letter, own, other in (("A", pair.a, pair.b), ("B", pair.b, pair.a)):
            if only := [key for key in own if key not in other]:
                yield f"{len(only)} row(s){where} only in {letter}, such as {only[0]}"
        if unlike := len(pair.a.keys() & pair.b.keys()) - len(pair.paired):
            yield f"{unlike} row(s){where} have the same ID and another text, language or prompt"


def _facts(side: Side) -> dict[str, dict[str, str]]:
    provenance, run = side.contents.provenance, side.contents.provenance.runs[0]
    scoring = f"imported from {provenance.imported.tool}" if provenance.imported else provenance.scoring_revision
    return {
        "weights": {role: model_label(model) for role, model in provenance.models.items()},
        "settings": {"protocol": provenance.protocol, "scoring": str(scoring)}
        | {
            name: tables.with_first_values(provenance.settings)[name]
            for name in tables.settings_for(provenance.metrics)
        },
        "software": {
            "harness code": run.harness.code_sha256[:12],
            "Python": run.python,
            "device": ", ".join(run.devices),
            "precision": run.precision,
            "container": "yes" if run.container else "no",
            **run.packages,
        },
    }


def _how_generated(side: Side) -> dict[str, str]:
    """What the manifest states, and what `generate` recorded."""
    stated = dict(side.contents.manifest.generation.get(side.system, {}))
    recorded: dict[str, dict[str, None]] = {}
    for each in side.contents.generations:
        if each.system == side.system:
            settings = each.generation.settings
            for name, value in {"system": settings.system, "seed": settings.seed, **settings.options}.items():
                recorded.setdefault(name, {})[str(value)] = None
    return stated | {name: " and ".join(values) for name, values in recorded.items()}


def recipe_differences(a: Side, b: Side) -> dict[str, list[str]]:
    ours, theirs = _facts(a), _facts(b)
    differences = {}
    for kind in ours:
        shared = [name for name in ours[kind] if theirs[kind].get(name, ours[kind][name]) != ours[kind][name]]
        differences[kind] = [f"{name}: {ours[kind][name]} against {theirs[kind][name]}" for name in shared]
    made_a = _how_generated(a)
    made_b = _how_generated(b)
    differences["generation, on the authors' word"] = [
        f"{name}: {made_a.get(name, 'not stated')} against {made_b.get(name, 'not stated')}"
        for name in made_a | made_b
        if made_a.get(name) != made_b.get(name)
    ]
    return differences
