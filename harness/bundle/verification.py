"""`verify`: is a bundle intact, who vouches for it, and does it add up? Needs no audio, model or network."""

import importlib
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import computed_field

from harness.bundle import contents as c
from harness.bundle.archive import CHECKSUMS, SIGNATURES, Archive, Files, checksum_faults, covered, id_of, read_archive
from harness.bundle.consistency import Unknown
from harness.bundle.provenance import BUNDLE_FORMAT, LanguageRules, Scale
from harness.bundle.results import Results
from harness.bundle.signatures import Signer, check_signature, key_id, read_public_key
from harness.bundle.standing import revision_notes
from harness.errors import CheckFailed, NeedsNewerVersion
from harness.records import Record

NEWER: Literal["needs a newer version"] = "needs a newer version"

_CONTENT_CHECKS = {
    "format": "every file is well formed",
    "rules": "this version knows every rule, protocol and pin that the bundle names",
    "models": "the recorded models and settings fit the manifest and the rows",
    "rows": "every row of the list is scored or excluded, and every exact copy is flagged",
    "wer": "each row's WER follows from its text and transcript",
    "totals": "every total and interval follows from the rows",
    "fingerprint": "the fingerprint and the standing follow from the list, the scorer and the rows",
    "report": f"{c.REPORT} is a viewer that this tool wrote, around this bundle's own data",
}


class Check(Record):
    name: str
    outcome: Literal["ok", "failed", "not checked", "needs a newer version"]
    about: str
    faults: list[str] = []


class Verification(Record):
    bundle_id: str | None
    checks: list[Check]
    signers: list[Signer]
    trusted: list[Signer]  # Those whose keys the reader gave.
    # The rest are given only if the files are sound.
    audit_outcome: str | None = None
    results: Results | None = None
    scales: dict[str, Scale] = {}
    languages: dict[str, LanguageRules] = {}
    format_1_fingerprint: str | None = None
    notes: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Literal["sound", "failed", "needs a newer version"]:
        outcomes = {check.outcome for check in self.checks}
        if "failed" in outcomes:
            return "failed"
        return NEWER if NEWER in outcomes else "sound"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """A sound record of an audit that did not pass has not passed."""
        return self.outcome == "sound" and self.audit_outcome in (None, "passed")


def verify(path: Path | str, keys: Sequence[Path | str] = ()) -> Verification:
    """Check a bundle or an audit record, as a folder or a zip. It must be signed by each of these public keys."""
    return verify_archive(read_archive(Path(path)), key_ids(keys))[0]


def key_ids(keys: Sequence[Path | str]) -> dict[str, str]:
    return {str(key): key_id(read_public_key(Path(key))) for key in keys}


def verify_archive(archive: Archive, keys: Mapping[str, str]) -> tuple[Verification, c.Contents | None]:
    files = archive.files
    signers, signature_checks = _signature_checks(files, keys)
    checks = [_check("checksums", f"the files are those of {CHECKSUMS}, and no others", checksum_faults(files))]
    if archive.skipped:
        checks.append(_unchecked("other files", f"not read, and not covered: {', '.join(archive.skipped)}"))
    if c.AUDIT in files and c.ROWS not in files:
        contents, (shown, content_checks) = None, _audit_checks(covered(files))
    else:
        shown, (contents, content_checks) = {}, _bundle_checks(covered(files))
    verification = Verification(
        bundle_id=id_of(files) if CHECKSUMS in files else None,
        checks=checks + signature_checks + content_checks,
        signers=signers,
        trusted=[signer for signer in signers if signer.key_id in keys.values()],
    )
    if verification.outcome != "sound":
        return verification, None
    if contents:
        provenance = contents.provenance
        shown = {"results": contents.results, "scales": provenance.scales, "languages": provenance.languages}
        shown |= {"format_1_fingerprint": contents.format_1_fingerprint, "notes": revision_notes(provenance)}
    return verification.model_copy(update=shown), contents


def _check(name: str, about: str, found: Iterable[str]) -> Check:
    lines = list(found)
    if faults := [line for line in lines if not isinstance(line, Unknown)]:
        return Check(name=name, outcome="failed", about=about, faults=faults)
    return Check(name=name, outcome=NEWER if lines else "ok", about=about, faults=[str(line) for line in lines])


def _unchecked(name: str, about: str) -> Check:
    return Check(name=name, outcome="not checked", about=about)


def _signature_checks(files: Files, keys: Mapping[str, str]) -> tuple[list[Signer], list[Check]]:
    signers, faults = [], []
    for name in sorted(name for name in files if name.startswith(SIGNATURES)):
        try:
            signers.append(check_signature(name, files[name], id_of(files) if CHECKSUMS in files else ""))
        except CheckFailed as error:
            faults.append(str(error))
    checks = []
    if signers or faults:
        checks.append(
            _check("signatures", f"each of {len(signers) + len(faults)} fits these files and its key", faults)
        )
    elif not keys:
        checks.append(_unchecked("signatures", "there are none, so nobody vouches for this bundle"))
    for path, wanted in keys.items():
        signed = any(signer.key_id == wanted for signer in signers)
        lacking = [] if signed else [f"{SIGNATURES}: no valid signature by the key {path}"]
        checks.append(_check("signer", f"signed by the holder of {path} (key {wanted[:16]})", lacking))
    for signer in signers:
        if signer.key_id not in keys.values():
            about = f"who holds key {signer.key_id[:16]}; anyone can call a key {signer.name!r}. Give their --key"
            checks.append(_unchecked("signer", about))
    return signers, checks


def _format_of(files: Files, name: str) -> int:
    try:
        number = json.loads(files[name])["format"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return BUNDLE_FORMAT  # Reading it as such will name the fault.
    if isinstance(number, int) and number > BUNDLE_FORMAT:
        raise NeedsNewerVersion(f"{name}: format {number}")
    return 1 if number == 1 else BUNDLE_FORMAT


def _unreadable(error: CheckFailed | NeedsNewerVersion) -> list[str]:
    return [Unknown(error) if isinstance(error, NeedsNewerVersion) else str(error)]


def _audit_checks(files: Files) -> tuple[dict[str, object], list[Check]]:
    from harness.bundle.audit_record import read_audit_record

    try:
        _format_of(files, c.AUDIT)
        record = read_audit_record(files)
    except (CheckFailed, NeedsNewerVersion) as error:
        return {}, [_check("format", _CONTENT_CHECKS["format"], _unreadable(error))]
    truth = _unchecked("truth", "whether the audit took place; only its signer vouches for that")
    shown: dict[str, object] = {"audit_outcome": record.outcome, "notes": record.summary}
    return shown, [_check("format", _CONTENT_CHECKS["format"], ()), truth]


def _bundle_checks(files: Files) -> tuple[c.Contents | None, list[Check]]:
    """Stops at the first check that fails, since the later ones rest on it."""
    bundle = None
    try:
        # Only the format's own module is loaded, so that only it has to be trusted.
        bundle = importlib.import_module(f"harness.bundle.format_{_format_of(files, c.PROVENANCE)}").Checker(files)
        done = {"format": _check("format", _CONTENT_CHECKS["format"], ())}
    except (CheckFailed, NeedsNewerVersion) as error:
        done = {"format": _check("format", _CONTENT_CHECKS["format"], _unreadable(error))}
    for name, faults in bundle.faults_by_check() if bundle else ():
        try:
            done[name] = _check(name, _CONTENT_CHECKS[name], faults)
        except (LookupError, ArithmeticError, ValueError):
            done[name] = _check(name, _CONTENT_CHECKS[name], [f"{c.ROWS}: its scores and counts give no totals"])
        if done[name].outcome == "failed":
            break
    checks = [done.get(name) or _unchecked(name, f"whether {about}") for name, about in _CONTENT_CHECKS.items()]
    if bundle and any(test_set.recognised_as for test_set in bundle.facts.provenance.sets):
        checks.append(_unchecked("prompts", "whether the prompts are the benchmark's audio; we know only their names"))
    checks.append(_unchecked("truth", "whether transcripts and scores come from the audio; `audit` tests that"))
    is_sound = all(check.outcome == "ok" for check in done.values())
    return bundle.contents() if bundle and is_sound else None, checks
