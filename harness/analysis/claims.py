"""Verdicts on printed numbers, against a bundle: an author's own transcription, or someone else's reproduction."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from harness.analysis.metric_names import CER, counts_characters, metric_named
from harness.bundle.contents import Contents
from harness.bundle.listening import KINDS as LISTENING_TESTS
from harness.bundle.listening import is_opinion
from harness.bundle.manifest import Claim, ExclusionIndex, Manifest
from harness.bundle.results import AVERAGE, Cell
from harness.bundle.rows import Row
from harness.bundle.rules import tables
from harness.bundle.standing import Listed, list_digest, listed_in, recognised, scorer_of
from harness.engine.plan import current_protocol, settings_under
from harness.errors import BadInput
from harness.records import Record

Verdict = Literal["matches the bundle", "reproduced", "within the interval", "differs", "not comparable"]

_FLOAT_SLACK = Decimal("1e-12")


class ClaimVerdict(Record):
    claim: Claim
    verdict: Verdict
    reasons: list[str]
    cell: Cell | None


@dataclass(frozen=True)
class ClaimedList:
    """What is at hand of the list that a set's claims are about."""

    utterances: Sequence[Listed] | None
    pinned_sha256: str | None
    pinned_prompts: Mapping[str, str]  # Hashes, by utterance ID.


def half_unit(printed: str) -> Decimal:
    """How far rounding can have moved a printed number."""
    return Decimal(5).scaleb(-len(printed.partition(".")[2]) - 1)


def claim_faults(manifest: Manifest, own_metrics: Collection[str] = ()) -> Iterator[str]:
    """`own_metrics` are those of the plug-ins, or of the bundle, at hand."""
    for spec in manifest.lists.values():
        if spec.known_list not in (None, *tables.KNOWN_LISTS):
            yield f"known_list: there is no list {spec.known_list}. The lists are: {', '.join(tables.KNOWN_LISTS)}"
    seen = set()
    for number, claim in enumerate(manifest.claims, 1):
        if claim.metric not in (*tables.METRIC_RULES, CER, *LISTENING_TESTS, *own_metrics):
            yield f"claims.{number}: there is no metric {claim.metric}"
        if claim.set not in manifest.lists and (claim.set or len(manifest.lists) > 1):
            yield f"claims.{number}: give `set` as one of: {', '.join(manifest.sets) or 'the manifest has none'}"
        key = (claim.system, claim.against, claim.set, claim.language, claim.metric, claim.source)
        if key in seen:
            yield f"claims.{number}: the same source gives this number twice"
        seen.add(key)


def agree_on_the_evaluation(manifest: Manifest, contents: Contents, lists: Mapping[str | None, ClaimedList]) -> bool:
    """On name, protocol, list and systems. The list is judged by its rows where they are at hand."""
    theirs, rows = contents.manifest, contents.rows_by_set()
    if (manifest.name, manifest.protocol) != (theirs.name, theirs.protocol):
        return False
    if set(manifest.systems) != set(theirs.systems) or not theirs.lists.keys() <= manifest.lists.keys():
        return False
    for set_name, spec in theirs.lists.items():
        utterances = lists[set_name].utterances
        if utterances is None or contents.provenance.shard:
            if manifest.lists[set_name].utterances != spec.utterances:
                return False
        elif not _is_same_list(utterances, rows[set_name]):
            return False
    return True


def _is_same_list(utterances: Sequence[Listed], rows: Sequence[Row]) -> bool:
    return list_digest(utterances) == list_digest(listed_in(rows))


def _set_of(claim: Claim, manifest: Manifest) -> str | None:
    return claim.set or next(iter(manifest.lists))


def _cell_for(claim: Claim, set_name: str | None, contents: Contents) -> Cell | None:
    metric = metric_named(claim.metric, contents.provenance.scales)
    cells = [c for c in contents.results.cells if (c.system, c.set, c.metric) == (claim.system, set_name, metric)]
    cells = [cell for cell in cells if claim.against in (None, cell.against)]
    if len(others := list(dict.fromkeys(cell.against for cell in cells))) > 1:
        raise BadInput(
            f"The claim on the preference for {claim.system} could be against {' or '.join(map(str, others))}. "
            "Say which, as in 'ours against baseline preference=60', or with `against:` in a file."
        )
    languages = {cell.language for cell in cells} - {AVERAGE}
    if claim.language not in (None, AVERAGE):
        cells = [cell for cell in cells if cell.language == claim.language]
        languages &= {claim.language}
    if claim.metric == CER and metric != CER and not counts_characters(languages, contents.provenance):
        return None
    return cells[-1] if cells else None  # The last is the only language's, or the average.


def _overlaps(claim: Claim, low: float | None, high: float | None, contents: Contents) -> bool:
    if low is None or high is None:
        return False
    scale = contents.provenance.scales[metric_named(claim.metric, contents.provenance.scales)]
    tolerance = half_unit(claim.value) + _FLOAT_SLACK
    return Decimal(scale.scaled(low)) - tolerance <= Decimal(claim.value) <= Decimal(scale.scaled(high)) + tolerance


def _is_copied_from(claim: Claim, cell: Cell, contents: Contents) -> bool:
    """An author may round the figure that we print. So 1.0947, printed as 1.095, may stand as 1.10."""
    if cell.value is None:
        return False
    if _overlaps(claim, cell.value, cell.value, contents):
        return True
    printed = Decimal(contents.provenance.scales[cell.metric].shown(cell.value))
    claimed = Decimal(claim.value)
    is_shorter = len(claim.value.partition(".")[2]) < contents.provenance.scales[cell.metric].decimals
    return is_shorter and printed.quantize(claimed, ROUND_HALF_UP) == claimed


def judge_held_claims(claims: Sequence[Claim], contents: Contents) -> list[ClaimVerdict]:
    """Each number is said to be copied from this bundle, so it has the bundle's digits or it is wrong."""
    verdicts = []
    for claim in claims:
        cell = _cell_for(claim, claim.set, contents)
        matches = cell is not None and _is_copied_from(claim, cell, contents)
        reasons = []
        if cell is None or cell.value is None:
            reasons.append("the bundle has no such number")
        if not matches:
            reasons += _where_else(claim, contents)
        verdict: Verdict = "matches the bundle" if matches else "differs"
        verdicts.append(ClaimVerdict(claim=claim, verdict=verdict, reasons=reasons, cell=cell))
    return verdicts


def _where_else(claim: Claim, contents: Contents) -> list[str]:
    """A number that differs may have been copied from the wrong row of a table."""
    metric = metric_named(claim.metric, contents.provenance.scales)
    for cell in contents.results.cells:
        if cell.metric == metric and _overlaps(claim, cell.value, cell.value, contents):
            where = ", ".join(dict.fromkeys(filter(None, [cell.system, cell.set, cell.language])))
            return [f"{claim.value} is its {metric} for {where}"]
    return []


def judge_published_claims(
    manifest: Manifest, contents: Contents, lists: Mapping[str | None, ClaimedList]
) -> list[ClaimVerdict]:
    rows, exclusions = contents.rows_by_set(), ExclusionIndex(manifest.exclude)
    sets = {name: _matching_set(manifest, name, lists[name], contents) for name in manifest.lists}
    verdicts = []
    for claim in manifest.claims:
        claimed_set = _set_of(claim, manifest)
        set_name, list_reasons = sets[claimed_set]
        cell = _cell_for(claim, set_name, contents)
        reasons = [*filter(None, [claim.not_comparable]), *list_reasons]
        if cell is None or not (cell.value is not None or cell.excluded):
            reasons.append("the bundle has no such number")
        else:
            own = [row for row in rows[set_name] if row.system == claim.system]
            own = [row for row in own if cell.language in (row.language, AVERAGE)]
            reasons += _scorer_reasons(manifest, cell.metric, own, contents)
            reasons += _coverage_reasons(cell, own, claimed_set, exclusions)
        verdict: Verdict = "not comparable"
        if cell and not reasons:
            verdict = "within the interval" if _overlaps(claim, cell.low, cell.high, contents) else "differs"
            verdict = "reproduced" if _overlaps(claim, cell.value, cell.value, contents) else verdict
        verdicts.append(ClaimVerdict(claim=claim, verdict=verdict, reasons=reasons, cell=cell))
    return verdicts


def _matching_set(
    manifest: Manifest, claimed_set: str | None, claimed: ClaimedList, contents: Contents
) -> tuple[str | None, list[str]]:
    """The bundle's set that has the claim's list, or else the likeliest, with why it does not."""
    names = sorted(contents.rows_by_set(), key=lambda name: name != claimed_set)
    reasons = {name: _list_reasons(manifest, claimed_set, claimed, name, contents) for name in names}
    name = next((name for name in names if not reasons[name]), names[0])
    return name, reasons[name]


def _list_reasons(
    manifest: Manifest, claimed_set: str | None, claimed: ClaimedList, set_name: str | None, contents: Contents
) -> list[str]:
    spec, rows = manifest.lists[claimed_set], contents.rows_by_set()[set_name]
    test_set = next(each for each in contents.provenance.sets if each.name == set_name)
    if contents.provenance.shard:
        return ["a subset: the bundle is one shard"]
    if spec.rows not in (None, test_set.rows):
        kind = "a subset" if test_set.rows < (spec.rows or 0) else "another list"
        return [f"{kind}: {test_set.rows:,} rows, not {spec.rows:,}"]
    if any(claimed.pinned_prompts.get(row.id, row.sha256_of("prompt")) != row.sha256_of("prompt") for row in rows):
        return ["another list: its prompts are not those that the claim's manifest pins"]
    if spec.known_list:
        is_known = recognised(listed_in(rows)) == spec.known_list
        return [] if is_known else [f"another list: not {tables.KNOWN_LISTS[spec.known_list].title}"]
    if claimed.utterances is not None:
        return [] if _is_same_list(claimed.utterances, rows) else [f"another list: not the rows of {spec.utterances}"]
    if claimed.pinned_sha256 not in (None, test_set.sha256):
        return ["another list: not the one that the claim's manifest pins"]
    return [f"the list could not be checked: give --data the folder that holds {spec.utterances}"]


def _scorer_reasons(manifest: Manifest, metric: str, rows: Sequence[Row], contents: Contents) -> Iterator[str]:
    provenance = contents.provenance
    if metric == tables.PREFERENCE or is_opinion(metric, provenance):
        yield "other listeners: nothing in a bundle shows who listened"
        return
    if tables.without_revision(provenance.protocol) != manifest.protocol:
        yield f"another protocol: {tables.without_revision(provenance.protocol)}, not {manifest.protocol}"
        return
    if departures := scorer_of(rows, [metric], provenance).departures:
        yield f"other models or settings: {'; '.join(departures)}"
    protocol = tables.PROTOCOLS[current_protocol(manifest.protocol)]
    wanted, used = settings_under(protocol, manifest.settings), tables.with_first_values(provenance.settings)
    names = set(tables.settings_for([metric]))
    same_rules = all(
        protocol.languages_under(wanted).get(row.language) == provenance.languages[row.language] for row in rows
    )
    same_settings = all(wanted[name] == used[name] for name in names - {tables.TEXT_RULES_SETTING})
    if not departures and not (same_settings and (same_rules or tables.TEXT_RULES_SETTING not in names)):
        yield "other settings than the claim's manifest, or an earlier revision of its protocol"


def _coverage_reasons(
    cell: Cell, rows: Sequence[Row], claimed_set: str | None, theirs: ExclusionIndex
) -> Iterator[str]:
    """Leaving out the hard rows must not be a way to reproduce a number. Only a whole language can be withheld."""
    if cell.against is not None:
        return
    if cell.copies:
        yield "copies: some generated files are copies of other files"
    if cell.excluded > cell.declared:
        yield "incomplete: rows are excluded that were not declared"
    declared = [cell.metric in row.excluded and row.excluded[cell.metric].declared for row in rows]
    withheld = [bool(theirs.reason_for(row.system, claimed_set, row.language, row.id, cell.metric)) for row in rows]
    scored_languages = {row.language for row in rows if row.counts_toward(cell.metric)}
    if declared != withheld:
        yield "a subset: the bundle declares other exclusions than the claim's manifest"
    elif any(is_declared and row.language in scored_languages for row, is_declared in zip(rows, declared, strict=True)):
        yield "a subset: single rows are left out"
    elif cell.value is None:
        yield "the bundle has no such number"
