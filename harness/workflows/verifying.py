"""`verify`: is a bundle intact, who vouches for it, and does it add up? Needs no audio, model or network."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import computed_field

from harness.analysis.audit import AUDIT_FILE, AuditRecord
from harness.bundle import consistency
from harness.bundle.archive import CHECKSUMS, Files, id_of, read_files
from harness.bundle.contents import REPORT, ROWS, Contents, parse_contents, parse_record
from harness.bundle.integrity import checksum_faults, covered, signers_and_faults
from harness.bundle.keys import key_id, read_public_key
from harness.bundle.signatures import Signer
from harness.bundle.totals import derive_results
from harness.errors import CheckFailed, listing
from harness.records import Record
from harness.report.page import render_report
from harness.workflows.request import PathLike

_CONTENT_CHECKS = {
    "format": "every file is well formed",
    "models": "the recorded models and settings fit the manifest and the rows",
    "rows": "every row of the list is scored or excluded, for each system and metric",
    "wer": "each row's WER follows from its text and transcript",
    "totals": "every total and interval follows from the rows",
    "fingerprint": "the fingerprint and `comparable` follow from the models, settings and list",
    "report": f"{REPORT} is exactly what these results give",
}


class Check(Record):
    name: str
    outcome: Literal["ok", "failed", "not checked"]
    about: str
    faults: list[str] = []


class Verification(Record):
    bundle_id: str | None
    summary: str
    checks: list[Check]
    signers: list[Signer]
    trusted: list[Signer]  # Those whose keys the reader gave.

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return all(check.outcome != "failed" for check in self.checks)

    def require_passed(self, path: PathLike) -> None:
        if not self.passed:
            faults = (fault for check in self.checks for fault in check.faults)
            raise CheckFailed(f"{path} does not pass `verify`:{listing(faults, 20)}")


def verify(path: PathLike, keys: Sequence[PathLike] = ()) -> Verification:
    """Check a bundle or an audit record, as a folder or a zip. It must be signed by each of these public keys."""
    required = {str(key): key_id(read_public_key(Path(key))) for key in keys}
    return verify_files(read_files(Path(path)), required)[0]


def verify_files(files: Files, keys: Mapping[str, str] | None = None) -> tuple[Verification, Contents | None]:
    keys = keys or {}
    signers, signature_faults = signers_and_faults(files)
    trusted = [signer for signer in signers if signer.key_id in keys.values()]
    checks = [
        _check("checksums", f"the files are those of {CHECKSUMS}, with none added or removed", checksum_faults(files)),
        *_signature_checks(signers, signature_faults, keys),
    ]
    contents, summary = None, ""
    if AUDIT_FILE in files and ROWS not in files:
        faults = [f"{name}: not a file of an audit record" for name in covered(files) if name != AUDIT_FILE]
        try:
            record = parse_record(AuditRecord, files[AUDIT_FILE], AUDIT_FILE)
            summary = f"audit of bundle {record.bundle_id}: {record.outcome}, {record.rescored} of {record.rows} rows"
        except CheckFailed as error:
            faults.append(str(error))
        checks.append(_check("format", _CONTENT_CHECKS["format"], faults))
        checks.append(_unchecked("truth", "whether the audit took place; only its signer vouches for that"))
    else:
        contents, content_checks = _content_checks(files)
        checks += content_checks
        checks.append(_unchecked("truth", "whether transcripts and scores come from the audio; `audit` tests that"))
        if contents:
            excluded = len(contents.provenance.excluded_files)
            summary = f"{contents.results.standing}; {excluded} exclusion(s); {contents.results.fingerprint}"
    bundle_id = id_of(files) if CHECKSUMS in files else None
    return Verification(bundle_id=bundle_id, summary=summary, checks=checks, signers=signers, trusted=trusted), contents


def _check(name: str, about: str, faults: Iterable[str]) -> Check:
    found = list(faults)
    return Check(name=name, outcome="failed" if found else "ok", about=about, faults=found)


def _unchecked(name: str, about: str) -> Check:
    return Check(name=name, outcome="not checked", about=about)


def _signature_checks(signers: Sequence[Signer], faults: list[str], keys: Mapping[str, str]) -> Iterator[Check]:
    if signers or faults:
        yield _check("signatures", f"each of {len(signers) + len(faults)} fits this bundle and the key in it", faults)
    elif not keys:
        yield _unchecked("signatures", "there are none, so nobody vouches for this bundle")
    for path, wanted in keys.items():
        signed = any(signer.key_id == wanted for signer in signers)
        lacking = [] if signed else [f"signatures/: no valid signature by the key {path}"]
        yield _check("signer", f"signed by the holder of {path} (key {wanted[:16]})", lacking)
    for signer in (signer for signer in signers if signer.key_id not in keys.values()):
        about = f"who holds key {signer.key_id[:16]}; anyone can call a key {signer.name!r}. Give their --key"
        yield _unchecked("signer", about)


def _content_checks(files: Files) -> tuple[Contents | None, list[Check]]:
    """Stops at the first check that fails, since the later ones rest on it."""
    done: list[Check] = []
    contents = None
    try:
        contents = parse_contents(covered(files))
        stages = _faults_by_check(contents, files[REPORT])
    except CheckFailed as error:
        stages = iter([("format", [str(error)])])
    for name, faults in stages:
        done.append(_check(name, _CONTENT_CHECKS[name], faults))
        if done[-1].faults:
            contents = None
            break
    rest = list(_CONTENT_CHECKS)[len(done) :]
    return contents, done + [_unchecked(name, f"whether {_CONTENT_CHECKS[name]}") for name in rest]


def _faults_by_check(contents: Contents, report: bytes) -> Iterator[tuple[str, Iterable[str]]]:
    yield "format", ()
    yield "models", consistency.recipe_faults(contents)
    yield "rows", consistency.accounting_faults(contents)
    yield "wer", consistency.wer_faults(contents)
    try:
        derived = derive_results(contents.rows, contents.ratings, contents.provenance)
    except (KeyError, ArithmeticError, ValueError):
        yield "totals", [f"{ROWS}: its scores and counts give no totals"]
        return
    yield "totals", consistency.total_faults(contents.results, derived)
    yield "fingerprint", consistency.standing_faults(contents.results, derived)
    same = render_report(contents).encode() == report
    yield "report", [] if same else [f"{REPORT}: it is not the report of this bundle's results"]
