"""`claims`, `compare` and `explain`."""

import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import computed_field

from harness.analysis import claims as judging
from harness.analysis.arithmetic import AverageCheck, check_averages
from harness.analysis.claims import ClaimedList, ClaimVerdict
from harness.analysis.compare import Comparison, compare_sides
from harness.analysis.differences import Side
from harness.analysis.explain import SystemExplanation, explain_rows
from harness.analysis.gate import gate_findings, parse_margins
from harness.arguments import PathLike, as_path
from harness.bundle.manifest import Claim, Manifest
from harness.bundle.names import language_code
from harness.bundle.provenance import Scale
from harness.bundle.rules import tables
from harness.bundle.summary import standing_lines
from harness.engine.plan import current_protocol
from harness.errors import BadInput, CheckFailed, listing
from harness.evaluation.preflight import read_set_list
from harness.inputs.checksums import read_checksums
from harness.inputs.listed_files import ListedFiles
from harness.inputs.manifests import read_manifest, shipped_manifests
from harness.locating.evaluation import Evaluation, evaluation_of
from harness.publishing.bundles import Bundle, BundleLike, load
from harness.records import Record


class ClaimsReport(Record):
    claims: tuple[Claim, ...]
    scales: dict[str, Scale]  # Of the claims' metrics.
    averages: list[AverageCheck]
    verdicts: list[ClaimVerdict] | None  # None: no bundle was given.
    standing: list[str] = []  # The bundle's.

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        differs = any(verdict.verdict == "differs" for verdict in self.verdicts or ())
        return not differs and all(check.follows for check in self.averages)


class Explanation(Record):
    standing: list[str]
    scale: Scale
    claim: float | None
    systems: list[SystemExplanation]


def _is_bundle(given: BundleLike) -> bool:
    if isinstance(given, Bundle):
        return True
    path = as_path(given, "The manifest or bundle")
    return path.suffix == ".zip" or (path.is_dir() and str(path) not in shipped_manifests())


def claims(manifest: BundleLike, bundle: BundleLike | None = None, *, data: PathLike | None = None) -> ClaimsReport:
    """Check a manifest's numbers against their own arithmetic and a bundle; or, given a bundle alone, its own."""
    if isinstance(manifest, Bundle) or (bundle is None and _is_bundle(manifest)):
        return _claims_in(load(manifest))
    file = read_manifest(manifest)
    if bundle is None:
        return _report(file.manifest, manifest, {})
    loaded, evaluation = load(bundle), evaluation_of(file, data)
    report = _report(file.manifest, manifest, loaded.provenance.scales)
    lists = {set_name: _claimed_list(evaluation, set_name) for set_name in file.manifest.lists}
    if not file.is_shipped and judging.agree_on_the_evaluation(file.manifest, loaded, lists):
        return _judged(report, judging.judge_own_claims(file.manifest, loaded), loaded)
    return _judged(report, judging.judge_published_claims(file.manifest, loaded, lists), loaded)


def _report(manifest: Manifest, name: object, of_the_bundle: Mapping[str, Scale]) -> ClaimsReport:
    if not manifest.claims:
        raise BadInput(f"{name} has no claims. List the printed numbers under `claims:`.")
    if faults := list(judging.claim_faults(manifest, of_the_bundle)):
        raise BadInput(f"{name}:{listing(faults)}")
    known = {name: rules.scale for name, rules in tables.METRIC_RULES.items()}
    known |= {tables.PREFERENCE: tables.PREFERENCE_SCALE, **of_the_bundle}
    scales = {claim.metric: known[claim.metric] for claim in manifest.claims}
    averages = list(check_averages(manifest.claims))
    return ClaimsReport(claims=manifest.claims, scales=scales, averages=averages, verdicts=None)


def _judged(report: ClaimsReport, verdicts: list[ClaimVerdict], bundle: Bundle) -> ClaimsReport:
    return report.model_copy(update={"verdicts": verdicts, "standing": standing_lines(bundle.results)})


def _claims_in(bundle: Bundle) -> ClaimsReport:
    """Those that came with a shipped manifest are other people's numbers."""
    own = bundle.manifest
    report = _report(own, "The bundle's manifest", bundle.provenance.scales)
    if own.name in shipped_manifests():
        shipped = read_manifest(own.name)
        if shipped.is_shipped and set(own.claims) <= set(shipped.manifest.claims):
            lists = dict.fromkeys(shipped.manifest.lists, ClaimedList(None, None, {}))
            theirs = shipped.manifest.model_copy(update={"claims": own.claims})
            return _judged(report, judging.judge_published_claims(theirs, bundle, lists), bundle)
    return _judged(report, judging.judge_own_claims(own, bundle), bundle)


def _claimed_list(evaluation: Evaluation, set_name: str | None) -> ClaimedList:
    manifest, data = evaluation.manifest, evaluation.data
    name = manifest.lists[set_name].utterances
    has_pins = evaluation.checksums is not None and evaluation.checksums.exists()
    pinned = read_checksums(evaluation.checksums) if evaluation.checksums and has_pins else {}
    if not data.locate(name).is_file():
        return ClaimedList(None, pinned.get(name), {})
    protocol = tables.PROTOCOLS[current_protocol(manifest.protocol)]
    utterances = read_set_list(manifest, set_name, data.locate(name), protocol)
    if pinned.get(name, utterances.sha256) != utterances.sha256:
        raise CheckFailed(f"{data.locate(name)} is not the list that {evaluation.checksums} pins. Restore it.")
    files, prompts = ListedFiles(data.locate(name), data), {}
    for entry in utterances.entries if pinned else ():
        with suppress(KeyError):
            prompts[entry.utterance.id] = pinned[files.find(entry.paths["prompt"]).path]
    return ClaimedList(utterances.listed, pinned.get(name), prompts)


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


def explain(bundle: BundleLike, claim: float | None = None, language: str | None = None) -> Explanation:
    """A bundle's WER in other projects' dialects, and its causes. `claim` is a published WER in percent."""
    if claim is not None and not (isinstance(claim, int | float) and math.isfinite(claim) and claim >= 0):
        raise BadInput(f"--claim {claim}: give a WER in percent, such as 1.83.")
    loaded = load(bundle)
    systems = explain_rows(loaded, claim, language and language_code(language))
    scale = loaded.provenance.scales[tables.WER]
    return Explanation(standing=standing_lines(loaded.results), scale=scale, claim=claim, systems=systems)
