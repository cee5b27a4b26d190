"""Sets a manifest's or a reader's claims against a bundle."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from harness.analysis import claims as judging
from harness.analysis.asked_claims import parse_claim, with_its_set
from harness.analysis.claims import ClaimedList
from harness.analysis.claims_report import ClaimsReport, judged_report
from harness.bundle.manifest import Claim, Manifest
from harness.bundle.rules import tables
from harness.bundle.summary import GROUND_TRUTH
from harness.engine.plan import current_protocol
from harness.errors import BadInput, CheckFailed, listing
from harness.evaluation.preflight import read_set_list
from harness.inputs.checksums import read_checksums
from harness.inputs.listed_files import ListedFiles
from harness.inputs.manifests import read_manifest, shipped_manifests
from harness.locating.evaluation import Evaluation
from harness.publishing.bundles import Bundle


def require_sound_claims(manifest: Manifest, name: object, metrics_of_the_bundle: Collection[str]) -> None:
    if faults := list(judging.claim_faults(manifest, metrics_of_the_bundle)):
        raise BadInput(f"{name}:{listing(faults)}")


def claims_held(asked: Sequence[Claim | str], bundle: Bundle) -> ClaimsReport:
    parsed = [parse_claim(each, bundle) if isinstance(each, str) else each for each in asked]
    verdicts = judging.judge_held_claims([with_its_set(each, bundle) for each in parsed], bundle)
    return judged_report("holds", verdicts, bundle)


def claims_reproduced(
    manifest: Manifest, bundle: Bundle, lists: Mapping[str | None, ClaimedList], is_shipped: bool
) -> ClaimsReport:
    """A shipped manifest's figures for the human recordings say nothing about a bundle that has not scored those."""
    if is_shipped and GROUND_TRUTH not in bundle.manifest.systems:
        about_systems = tuple(claim for claim in manifest.claims if claim.system != GROUND_TRUTH)
        manifest = manifest.model_copy(update={"claims": about_systems})
    return judged_report("reproduces", judging.judge_published_claims(manifest, bundle, lists), bundle)


def claims_inside(bundle: Bundle) -> ClaimsReport:
    """Those that came with a shipped manifest are other people's numbers."""
    own = bundle.manifest
    require_sound_claims(own, "The bundle's manifest", bundle.provenance.scales)
    if own.claims and own.name in shipped_manifests():
        shipped = read_manifest(own.name)
        if shipped.is_shipped and set(own.claims) <= set(shipped.manifest.claims):
            lists = dict.fromkeys(shipped.manifest.lists, ClaimedList(None, None, {}))
            return claims_reproduced(shipped.manifest.model_copy(update={"claims": own.claims}), bundle, lists, True)
    return claims_held(own.claims, bundle)


def claimed_list(evaluation: Evaluation, set_name: str | None) -> ClaimedList:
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
