"""`claims`, `compare` and `explain`."""

import math
from collections.abc import Mapping
from pathlib import Path

from harness.analysis import claims as judging
from harness.analysis.claims_report import ClaimsReport, arithmetic_report
from harness.analysis.compare import Comparison, compare_sides
from harness.analysis.differences import Side
from harness.analysis.explain import SystemExplanation, explain_rows
from harness.analysis.gate import gate_findings, parse_margins
from harness.arguments import Names, PathLike, as_list, as_path
from harness.bundle.manifest import Claim
from harness.bundle.names import language_code
from harness.bundle.provenance import Scale
from harness.bundle.results import Results
from harness.bundle.rules import tables
from harness.bundle.summary import standing_lines
from harness.errors import BadInput
from harness.evaluation.claim_checks import (
    claimed_list,
    claims_held,
    claims_inside,
    claims_reproduced,
    require_sound_claims,
)
from harness.inputs.claims_files import read_claims_file
from harness.inputs.manifests import read_manifest, shipped_manifests
from harness.locating.evaluation import evaluation_of
from harness.publishing.bundles import Bundle, BundleLike, load
from harness.records import Record


class Explanation(Record):
    standing: list[str]
    scale: Scale
    claim: float | None
    systems: list[SystemExplanation]
    results: Results  # The bundle's, without their cells.


def _is_bundle(given: BundleLike) -> bool:
    if isinstance(given, Bundle):
        return True
    path = as_path(given, "The manifest or bundle")
    return path.suffix == ".zip" or (path.is_dir() and str(path) not in shipped_manifests())


def claims(
    manifest: BundleLike, bundle: BundleLike | None = None, *, claim: Names = (), data: PathLike | None = None
) -> ClaimsReport:
    """Check printed numbers.

    A bundle with `claim`, such as `ours en wer=1.83`, or with a file of claims alone, asks whether the bundle holds
    them; so does a bundle alone, of its own claims. A manifest and a bundle ask whether the bundle reproduces the
    manifest's numbers. A manifest alone is checked for its arithmetic.
    """
    asked = as_list(claim)
    if bundle is None and _is_bundle(manifest):
        loaded = load(manifest)
        return claims_held(asked, loaded) if asked else claims_inside(loaded)
    if asked or isinstance(manifest, Bundle):
        raise BadInput("Give either one bundle, perhaps with --claim, or a manifest and then a bundle.")
    alone = read_claims_file(as_path(manifest, "The manifest"))
    if alone is not None:
        if bundle is None:
            return arithmetic_report([each for each in alone if isinstance(each, Claim)])
        return claims_held(alone, load(bundle))
    file = read_manifest(manifest)
    if bundle is None:
        require_sound_claims(file.manifest, manifest, ())
        return arithmetic_report(file.manifest.claims)
    loaded = load(bundle)
    require_sound_claims(file.manifest, manifest, loaded.provenance.scales)
    evaluation = evaluation_of(file, data)
    lists = {set_name: claimed_list(evaluation, set_name) for set_name in file.manifest.lists}
    if not file.is_shipped and judging.agree_on_the_evaluation(file.manifest, loaded, lists):
        return claims_held(file.manifest.claims, loaded)
    return claims_reproduced(file.manifest, loaded, lists, file.is_shipped)


Compared = BundleLike | tuple[BundleLike, str]
"""A bundle of one system; `BUNDLE:SYSTEM`; or a bundle and a system."""


def _side(given: Compared, loaded: dict[str, Bundle]) -> Side:
    bundle, system = given if isinstance(given, tuple) else (given, "")
    if isinstance(bundle, Bundle):
        name, contents = f"bundle {bundle.id[:8]}", bundle
    else:
        name = str(as_path(bundle, "Each side"))
        for at in (at for at, character in enumerate(name) if character == ":"):
            if not system and not Path(name).exists() and Path(name[:at]).exists():
                name, system = name[:at], name[at + 1 :]
        contents = loaded[name] = loaded.get(name) or load(name)
    systems = list(contents.manifest.systems)
    if system not in systems and (system or len(systems) > 1):
        raise BadInput(f"{name} has the systems {', '.join(systems)}. Name one, as {name}:{systems[0]}")
    return Side(f"{name}:{system}" if system else name, system or systems[0], contents)


def compare(a: Compared, b: Compared, *, fail_if_worse: str | Mapping[str, float] | None = None) -> Comparison:
    """Compare two systems. With margins, `passed` says whether B is within them."""
    margins = None if fail_if_worse is None else parse_margins(fail_if_worse)
    loaded: dict[str, Bundle] = {}
    first, second = _side(a, loaded), _side(b, loaded)
    if margins is None and not set(first.contents.provenance.metrics) & set(second.contents.provenance.metrics):
        raise BadInput(
            f"{first.label} and {second.label} have no metric in common. Score them with the same --metrics."
        )
    standings = (standing_lines(first.contents.results), standing_lines(second.contents.results))
    comparison = compare_sides(first, second, standings)
    return (
        comparison if margins is None else comparison.model_copy(update={"gate": gate_findings(first, second, margins)})
    )


def explain(
    bundle: BundleLike, claim: float | None = None, language: str | None = None, *, systems: Names = ()
) -> Explanation:
    """A bundle's WER as other projects would compute it, and its causes. `claim` is a published WER in percent."""
    if claim is not None and not (isinstance(claim, int | float) and math.isfinite(claim) and claim >= 0):
        raise BadInput(f"--claim {claim}: give a WER in percent, such as 1.83.")
    loaded = load(bundle)
    explained = explain_rows(loaded, claim, language and language_code(language), as_list(systems))
    return Explanation(
        standing=standing_lines(loaded.results),
        scale=loaded.provenance.scales[tables.WER],
        claim=claim,
        systems=explained,
        results=loaded.results.model_copy(update={"cells": []}),
    )
