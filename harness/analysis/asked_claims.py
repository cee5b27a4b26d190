"""A reviewer's question: does the bundle hold this number? It is asked as `SYSTEM [SET or LANGUAGE] METRIC=VALUE`."""

from collections.abc import Iterator
from decimal import Decimal

from pydantic import ValidationError

from harness.analysis.metric_names import CER
from harness.bundle.contents import Contents
from harness.bundle.manifest import Claim
from harness.bundle.names import language_code
from harness.bundle.results import AVERAGE
from harness.bundle.rules import tables
from harness.errors import BadInput

_FORM = "Write it as 'SYSTEM [SET or LANGUAGE] METRIC=VALUE', such as 'ours en wer=1.83'."


def parse_claim(written: str, contents: Contents) -> Claim:
    """A system's name may have spaces, so the bundle's own names decide where it ends."""
    before, equals, value = written.rpartition("=")
    words = before.split()
    if not equals or not words:
        raise BadInput(f"The claim {written!r} has no METRIC=VALUE. {_FORM}")
    *words, metric = words
    system, words = _system_at_the_start(words, contents, written)
    fields = {"system": system, "metric": metric, "value": value.strip().removesuffix("%").strip()}
    if words[:1] == ["against"]:
        fields["against"], words = _system_at_the_start(words[1:], contents, written)
    languages = {row.language for row in contents.rows} | {AVERAGE}
    for word in words:
        if word in contents.manifest.sets and "set" not in fields:
            fields["set"] = word
        elif language_code(word) in languages and "language" not in fields:
            fields["language"] = word
        else:
            places = ", ".join(dict.fromkeys([*contents.manifest.sets, *sorted(languages)]))
            raise BadInput(
                f"The claim {written!r}: the bundle has no system, set or language {word}. "
                f"Its systems are {', '.join(contents.manifest.systems)}, and its sets and languages {places}."
            )
    try:
        claim = Claim.model_validate(fields)
    except ValidationError:
        raise BadInput(f"The claim {written!r} must end in a number as it is printed, with a point. {_FORM}") from None
    scale = contents.provenance.scales.get(claim.metric)
    if value.strip().endswith("%") and scale and not scale.unit:  # Many papers print SIM in percent.
        return claim.model_copy(update={"value": f"{Decimal(claim.value).scaleb(-2):f}"})
    return claim


def _system_at_the_start(words: list[str], contents: Contents, written: str) -> tuple[str, list[str]]:
    """With the words that follow it. The name of a bundle's only system may be left out."""
    systems = list(contents.manifest.systems)
    for length in range(len(words), 0, -1):
        if " ".join(words[:length]) in systems:
            return " ".join(words[:length]), words[length:]
    if len(systems) > 1:
        raise BadInput(f"The claim {written!r} must start with one of the bundle's systems: {', '.join(systems)}.")
    return systems[0], words


def with_its_set(claim: Claim, contents: Contents) -> Claim:
    """Refuses a claim that names what the bundle lacks, or that could be about several of its sets."""
    for fault in _faults(claim, contents):
        raise BadInput(f"The claim of {claim.metric}={claim.value} for {claim.system}: {fault}.")
    if claim.set or not contents.manifest.sets:
        return claim
    fitting = dict.fromkeys(cell.set for cell in contents.results.cells if claim.language in (None, cell.language))
    if len(fitting) > 1:
        example = f"{claim.system} {next(iter(fitting))} {claim.metric}={claim.value}"
        raise BadInput(
            f"The claim of {claim.metric}={claim.value} for {claim.system} could be about the sets "
            f"{', '.join(map(str, fitting))}. Name one, as in '{example}'."
        )
    return claim.model_copy(update={"set": next(iter(fitting), None)})


def _faults(claim: Claim, contents: Contents) -> Iterator[str]:
    systems = contents.manifest.systems
    for system in (claim.system, claim.against):
        if system is not None and system not in systems:
            yield f"there is no system {system}. The bundle has: {', '.join(systems)}"
    if claim.metric not in (*tables.METRIC_RULES, CER, tables.PREFERENCE, *contents.provenance.scales):
        yield f"there is no metric {claim.metric}. The bundle has: {', '.join(contents.provenance.scales)}"
