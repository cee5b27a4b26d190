"""`claims`, `compare` and `explain`."""

import math
from pathlib import Path

from pydantic import computed_field

from harness.analysis.arithmetic import AverageCheck, check_averages
from harness.analysis.claims import ClaimVerdict, judge_claims
from harness.analysis.compare import Comparison, Side, compare_sides
from harness.analysis.explain import Explanation, explain_contents
from harness.engine.plan import claim_faults
from harness.errors import BadInput, listing
from harness.inputs.languages import language_code
from harness.inputs.manifest import Claim, read_manifest
from harness.records import Record
from harness.workflows.bundles import Bundle, load
from harness.workflows.request import PathLike


class ClaimsReport(Record):
    claims: tuple[Claim, ...]
    averages: list[AverageCheck]
    verdicts: list[ClaimVerdict] | None  # None: no bundle was given.

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        differs = any(verdict.verdict == "differs" for verdict in self.verdicts or ())
        return not differs and all(check.follows for check in self.averages)


def claims(manifest: PathLike, bundle: PathLike | None = None) -> ClaimsReport:
    """Check a manifest's published numbers against their own arithmetic and, if one is given, a bundle."""
    read = read_manifest(manifest).manifest
    if not read.claims:
        raise BadInput(f"{manifest} has no claims. List the published numbers under `claims:`.")
    if faults := list(claim_faults(read)):
        raise BadInput(f"{manifest}:{listing(faults)}")
    verdicts = None if bundle is None else judge_claims(read, load(bundle))
    return ClaimsReport(claims=read.claims, averages=list(check_averages(read.claims)), verdicts=verdicts)


def compare(a: PathLike, b: PathLike) -> Comparison:
    """Compare two systems, each given as BUNDLE or BUNDLE:SYSTEM."""
    loaded: dict[str, Bundle] = {}
    sides = []
    for written in map(str, (a, b)):
        splits = [(written, ""), *((written[:at], written[at + 1 :]) for at, char in enumerate(written) if char == ":")]
        path, system = next((split for split in splits if split[0] and Path(split[0]).exists()), splits[0])
        if path not in loaded:
            loaded[path] = load(path)
        systems = list(loaded[path].manifest.systems)
        if system not in systems and (system or len(systems) > 1):
            raise BadInput(f"{path} has the systems {', '.join(systems)}. Name one, as {path}:{systems[0]}")
        sides.append(Side(written, system or systems[0], loaded[path]))
    if not set(sides[0].contents.provenance.metrics) & set(sides[1].contents.provenance.metrics):
        raise BadInput(f"{a} and {b} have no metric in common. Score them with the same --metrics.")
    return compare_sides(*sides)


def explain(bundle: PathLike, claim: float | None = None, language: str | None = None) -> Explanation:
    """A bundle's WER in other projects' dialects, and its causes. `claim` is a published WER in percent."""
    if claim is not None and not (math.isfinite(claim) and claim >= 0):
        raise BadInput(f"--claim {claim}: give a WER in percent, such as 1.83.")
    return explain_contents(load(bundle), claim, language and language_code(language))
