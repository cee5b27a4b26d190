"""What differs between two runs, other than their scores."""

from collections.abc import Iterator, Mapping, Sequence

from harness.bundle.contents import Contents
from harness.bundle.fingerprint import listed_as, model_label
from harness.rows import Row


def same_task(a: Row, b: Row) -> bool:
    """A file that only one run's metrics needed does not make the lists differ."""
    shared = (a.inputs.keys() & b.inputs.keys()) - {"audio", "audio_alignment"}
    return listed_as(a)[:4] == listed_as(b)[:4] and all(a.sha256_of(s) == b.sha256_of(s) for s in {"prompt", *shared})


def audio_differences(pairs: Sequence[tuple[Row, Row]]) -> Iterator[str]:
    if changed := sum(a.sha256_of("audio") != b.sha256_of("audio") for a, b in pairs):
        yield f"{changed} of {len(pairs)} generated files differ"


def list_differences(a: Mapping[str, Row], b: Mapping[str, Row], paired: int) -> Iterator[str]:
    for name, own, other in (("A", a, b), ("B", b, a)):
        if only := [key for key in own if key not in other]:
            yield f"{len(only)} row(s) only in {name}, such as {only[0]}"
    if unlike := len(a.keys() & b.keys()) - paired:
        yield f"{unlike} row(s) have the same ID and another text, language or prompt"


def recipe_differences(a: Contents, b: Contents) -> dict[str, list[str]]:
    def facts(contents: Contents) -> dict[str, dict[str, str]]:
        provenance, run = contents.provenance, contents.provenance.runs[0]
        return {
            "weights": {role: model_label(model) for role, model in provenance.models.items()},
            "settings": {"protocol": provenance.protocol, **provenance.settings},
            "software": {
                "harness code": run.harness.code_sha256[:12],
                "Python": run.python,
                "device": ", ".join(run.devices),
                "precision": run.precision,
                "container": "yes" if run.container else "no",
                **run.packages,
            },
        }

    ours, theirs = facts(a), facts(b)
    return {
        kind: [f"{k}: {v} against {theirs[kind][k]}" for k, v in ours[kind].items() if theirs[kind].get(k, v) != v]
        for kind in ours
    }
