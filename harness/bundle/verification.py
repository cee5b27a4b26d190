"""`verify`: is a bundle intact, who vouches for it, and does it add up? It needs no audio, model or network."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import computed_field

from harness.bundle import format_1, formats_2_and_3
from harness.bundle.archive import CHECKSUMS, SIGNATURES, Archive, Files, checksum_faults, covered, id_of, read_archive
from harness.bundle.audit_record import AuditRecord, read_audit_record
from harness.bundle.contents import AUDIT, PROVENANCE, REPORT, ROWS, Contents
from harness.bundle.findings import Failure, Finding, FromLaterVersion
from harness.bundle.parsing import declared
from harness.bundle.parts import PARTS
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
    "generation": "the audio is that of the generation record, and each row's seed follows from the run's",
    "wer": "each row's WER follows from its text and transcript",
    "totals": "every total and interval follows from the rows",
    "fingerprint": "the fingerprint and the standing follow from the list, the scorer and the rows",
    "report": f"{REPORT} is a viewer that this tool wrote, around this bundle's own data",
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
    stored_results_are_outdated: bool = False
    notes: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Literal["sound", "failed", "needs a newer version"]:
        """A failure outranks everything else."""
        outcomes = {check.outcome for check in self.checks}
        if "failed" in outcomes:
            return "failed"
        if NEWER in outcomes:
            return NEWER
        return "sound"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """A sound record of an audit that did not pass has not passed."""
        return self.outcome == "sound" and self.audit_outcome in (None, "passed")


def verify(path: Path | str, keys: Sequence[Path | str] = ()) -> Verification:
    """Check a bundle or an audit record, as a folder or a zip. It must be signed by each of these public keys."""
    verification, _ = verify_archive(read_archive(Path(path)), key_ids(keys))
    return verification


def key_ids(keys: Sequence[Path | str]) -> dict[str, str]:
    """Each key's ID, by its path."""
    return {str(key): key_id(read_public_key(Path(key))) for key in keys}


def verify_archive(archive: Archive, keys: Mapping[str, str]) -> tuple[Verification, Contents | None]:
    """With the contents, if it is a sound bundle."""
    files = archive.files
    checksum_failures = [Failure(fault) for fault in checksum_faults(files)]
    checks = [_check("checksums", f"the files are those of {CHECKSUMS}, and no others", checksum_failures)]
    if archive.skipped:
        checks.append(_unchecked("other files", f"not read, and not covered: {', '.join(archive.skipped)}"))

    signers, signature_checks = _check_signatures(files, keys)
    checks += signature_checks

    is_audit_record = AUDIT in files and ROWS not in files
    opened, content_checks = _check_audit_record(covered(files)) if is_audit_record else _check_bundle(covered(files))
    checks += content_checks

    verification = Verification(
        bundle_id=id_of(files) if CHECKSUMS in files else None,
        checks=checks,
        signers=signers,
        trusted=[signer for signer in signers if signer.key_id in keys.values()],
    )
    if verification.outcome != "sound" or opened is None:
        return verification, None
    if isinstance(opened, AuditRecord):
        return verification.model_copy(update={"audit_outcome": opened.outcome, "notes": opened.summary}), None
    shown = {
        "results": opened.results,
        "scales": opened.provenance.scales,
        "languages": opened.provenance.languages,
        "format_1_fingerprint": opened.format_1_fingerprint,
        "stored_results_are_outdated": opened.stored_results_are_outdated,
        "notes": revision_notes(opened.provenance),
    }
    return verification.model_copy(update=shown), opened


def _check(name: str, about: str, findings: Sequence[Finding]) -> Check:
    failures = [finding.message for finding in findings if isinstance(finding, Failure)]
    if failures:
        return Check(name=name, outcome="failed", about=about, faults=failures)
    if findings:
        return Check(name=name, outcome=NEWER, about=about, faults=[finding.message for finding in findings])
    return Check(name=name, outcome="ok", about=about)


def _content_check(name: str, findings: Sequence[Finding]) -> Check:
    return _check(name, _CONTENT_CHECKS[name], findings)


def _unchecked(name: str, about: str) -> Check:
    return Check(name=name, outcome="not checked", about=about)


def _check_signatures(files: Files, keys: Mapping[str, str]) -> tuple[list[Signer], list[Check]]:
    bundle_id = id_of(files) if CHECKSUMS in files else ""
    names = sorted(name for name in files if name.startswith(SIGNATURES))
    signers = []
    failures = []
    for name in names:
        try:
            signers.append(check_signature(name, files[name], bundle_id))
        except CheckFailed as error:
            failures.append(Failure(str(error)))

    checks = []
    if names:
        checks.append(_check("signatures", f"each of {len(names)} fits these files and its key", failures))
    elif not keys:
        checks.append(_unchecked("signatures", "there are none, so nobody vouches for this bundle"))
    for path, wanted_id in keys.items():
        has_signed = any(signer.key_id == wanted_id for signer in signers)
        lacking = [] if has_signed else [Failure(f"{SIGNATURES}: no valid signature by the key {path}")]
        checks.append(_check("signer", f"signed by the holder of {path} (key {wanted_id[:16]})", lacking))
    for signer in signers:
        if signer.key_id not in keys.values():
            about = f"who holds key {signer.key_id[:16]}; anyone can call a key {signer.name!r}. Give their --key"
            checks.append(_unchecked("signer", about))
    return signers, checks


def _require_known_format(files: Files, name: str) -> None:
    number = declared(files, name, "format")
    if isinstance(number, int) and number > BUNDLE_FORMAT:
        raise NeedsNewerVersion(f"{name}: format {number}")


def _unreadable(error: CheckFailed | NeedsNewerVersion) -> Check:
    if isinstance(error, NeedsNewerVersion):
        return _content_check("format", [FromLaterVersion(str(error))])
    return _content_check("format", [Failure(str(error))])


def _check_audit_record(files: Files) -> tuple[AuditRecord | None, list[Check]]:
    try:
        _require_known_format(files, AUDIT)
        record, findings = read_audit_record(files)
    except (CheckFailed, NeedsNewerVersion) as error:
        return None, [_unreadable(error)]
    truth = _unchecked("truth", "whether the audit took place; only its signer vouches for that")
    return record, [_content_check("format", findings), truth]


def _checker_for(files: Files) -> format_1.Checker | formats_2_and_3.Checker:
    _require_known_format(files, PROVENANCE)
    if declared(files, PROVENANCE, "format") == 1:
        return format_1.Checker(files)
    try:
        return formats_2_and_3.Checker(files)
    except CheckFailed as error:
        parts = declared(files, PROVENANCE, "parts")
        later_parts = [str(name) for name in parts if str(name) not in PARTS] if isinstance(parts, list) else []
        if later_parts:  # Such a part may give a known field a value that it cannot have today.
            raise NeedsNewerVersion(f"the part {later_parts[0]}, without which {error}") from None
        raise


def _check_bundle(files: Files) -> tuple[Contents | None, list[Check]]:
    """Stops at the first check that fails, since the later ones rest on it."""
    done: dict[str, Check] = {}
    try:
        checker = _checker_for(files)
    except (CheckFailed, NeedsNewerVersion) as error:
        return None, _with_what_was_not_checked({"format": _unreadable(error)}, has_known_list=False)
    for name, findings in checker.checks():
        done[name] = _content_check(name, findings)
        if done[name].outcome == "failed":
            break
    is_sound = all(check.outcome == "ok" for check in done.values())
    has_known_list = any(test_set.recognised_as for test_set in checker.stored.provenance.sets)
    return checker.contents() if is_sound else None, _with_what_was_not_checked(done, has_known_list)


def _with_what_was_not_checked(done: Mapping[str, Check], has_known_list: bool) -> list[Check]:
    checks = []
    for name, about in _CONTENT_CHECKS.items():
        if name in done:
            checks.append(done[name])
        elif name != "generation":  # Only a bundle with such a record has this check.
            checks.append(_unchecked(name, f"whether {about}"))
    if "generation" in done:
        checks.append(_unchecked("origin", "whether the system gives such audio; `audit --regenerate` tests that"))
    if has_known_list:
        checks.append(_unchecked("prompts", "whether the prompts are the benchmark's audio; we know only their names"))
    checks.append(_unchecked("truth", "whether transcripts and scores come from the audio; `audit` tests that"))
    return checks
