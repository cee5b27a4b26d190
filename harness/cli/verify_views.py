"""How the outcome of `verify` looks in a terminal."""

import shlex
import shutil
import sys
from pathlib import Path

from harness.bundle.summary import standing_lines, status_text
from harness.bundle.verification import NEWER, Verification
from harness.cli.result_views import answer_table, flag_table, flags_line, metric_notes, total_tables
from harness.cli.terminal import say, say_json, say_some, say_tables, say_wrapped
from harness.report.standing import grouped_standing_lines

_LABELS = {"failed": "Not true", NEWER: "Unknown to this version"}


def show_verification(verification: Verification, path: Path, as_json: bool, verbose: bool = False) -> None:
    if as_json:
        say_json(verification)
    elif verbose:
        _show_every_check(verification, path)
    else:
        _show_the_verdict(verification, path)


def _show_the_verdict(verification: Verification, path: Path) -> None:
    for line in _verdict_lines(verification, path):
        sentence, run, command = line.partition(" run: ")
        say_wrapped(sentence + run.rstrip())
        if command:  # On a line of its own, so that it can be copied.
            say(f"  {command}")
    for check in verification.checks:
        if check.outcome in _LABELS:
            say_wrapped(f"{_LABELS[check.outcome]} ({check.name}): {check.about}")
            say_some(check.faults)
    if verification.outcome == "failed":
        return
    if results := verification.results:
        say(*answer_table(results, verification.scales, verification.languages).lines())
        say_wrapped(*metric_notes(verification.scales), f"Status: {status_text(results)}.")
        say_wrapped(*grouped_standing_lines(results))
        say(*flags_line(results))
    unchecked = [check for check in verification.checks if check.outcome == "not checked"]
    # That there is no signature is in the verdict.
    say_wrapped(*(f"Not checked: {check.about}." for check in unchecked if check.name != "signatures"))
    say_wrapped(*verification.notes)
    say(f"{'Record' if verification.audit_outcome else 'Bundle'} ID: {verification.bundle_id}")


def _show_every_check(verification: Verification, path: Path) -> None:
    labels = {"failed": "FAILED", NEWER: "unknown"}
    for check in verification.checks:
        say(f"{labels.get(check.outcome, check.outcome):<12} {check.name:<12} {check.about}")
        say_some(check.faults)
    say("")
    if results := verification.results:
        say_tables([*total_tables(results, verification.scales, verification.languages), flag_table(results)])
        say(*standing_lines(results), f"Fingerprint: {results.fingerprint}")
        say(*(f"Fingerprint ({each.set}): {each.fingerprint}" for each in results.sets if len(results.sets) > 1))
    if verification.format_1_fingerprint:
        say(f"Fingerprint, as format 1 printed it: {verification.format_1_fingerprint}")
    if verification.outcome == "sound":
        say(*verification.notes, f"{'Bundle' if results else 'Record'} ID: {verification.bundle_id}")
    say(*_verdict_lines(verification, path))


def _program() -> str:
    """`make verify` runs one that is not on the PATH."""
    return "speech-harness" if shutil.which("speech-harness") else str(Path(sys.executable).with_name("speech-harness"))


def _verdict_lines(verification: Verification, path: Path) -> list[str]:
    if verification.outcome == "failed":
        return ["FAILED. Do not rely on this bundle; ask its author for the original."]
    if verification.outcome == NEWER:
        return ["This needs a newer version of speech-harness. Nothing that this version can check has failed."]
    signers = "Nothing here shows who made it."
    if names := ", ".join(signer.name for signer in verification.trusted):
        signers = f"It is signed with the key(s) that you gave: {names}. A signature does not make it true."
    if verification.audit_outcome == "failed":
        return [signers, "The record is intact, and the audit that it records FAILED."]
    if not verification.passed:
        return [signers, f"The record is intact. The audit did not pass; its outcome is: {verification.audit_outcome}."]
    command = shlex.join([_program(), "export", str(path), "--format", "html"])
    if verification.stored_results_are_outdated:
        outdated = "Passed, except results.json and report.html, whose standing is better than today's rules give"
        return [signers, f"{outdated}. Rely on the standing shown here. For a page to trust, run: {command}"]
    if verification.format_1_fingerprint:
        return [signers, f"Passed, except report.html, which was not checked. For a page to trust, run: {command}"]
    return [f"Passed: it is intact and adds up. {signers}"]
