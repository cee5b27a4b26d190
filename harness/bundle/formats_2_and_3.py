"""Opens a bundle of format 3, or of format 2, which is the same without the optional parts."""

from collections.abc import Iterator
from dataclasses import replace

from harness.bundle.archive import Files
from harness.bundle.checks.accounting import check_accounting
from harness.bundle.checks.generation import check_generation
from harness.bundle.checks.report import check_report
from harness.bundle.checks.results import check_standing, check_totals
from harness.bundle.checks.rules import check_rules
from harness.bundle.checks.scorer import check_scorer
from harness.bundle.checks.transcripts import check_transcripts
from harness.bundle.contents import (
    BUNDLE_FILES,
    GENERATION,
    LISTENING,
    PROVENANCE,
    RATINGS,
    REPORT,
    REQUIRED_FILES,
    RESULTS,
    ROWS,
    Contents,
)
from harness.bundle.derivation import derive_results, derive_standing
from harness.bundle.findings import Finding, FromLaterVersion
from harness.bundle.listening import ListeningFile
from harness.bundle.origins import GenerationFile
from harness.bundle.parsing import Parser
from harness.bundle.provenance import Provenance
from harness.bundle.results import Results
from harness.bundle.rows import Rating, Row
from harness.bundle.rules.copies import with_copy_flags


class Checker:
    def __init__(self, files: Files) -> None:
        """Raises `CheckFailed` for a file that is missing or malformed."""
        parser = Parser(files)
        for name in REQUIRED_FILES:
            parser.required(name)
        manifest_text, manifest = parser.manifest()
        self.stored = Contents(
            manifest_text=manifest_text,
            manifest=manifest,
            rows=parser.lines(Row, ROWS),
            ratings=parser.lines(Rating, RATINGS),
            provenance=parser.record(Provenance, PROVENANCE),
            generations=parser.record(GenerationFile, GENERATION).generations if GENERATION in files else (),
            listening=parser.record(ListeningFile, LISTENING).tests if LISTENING in files else (),
            results=parser.record(Results, RESULTS),
        )
        self._page = files[REPORT]
        unknown_files = [FromLaterVersion(f"the file {name}") for name in sorted(files) if name not in BUNDLE_FILES]
        self._unknown = [*parser.unknown_fields, *unknown_files]

    def checks(self) -> Iterator[tuple[str, list[Finding]]]:
        """Each check's name and findings. A check runs only when the caller asks for the next."""
        stored = self.stored
        unknown_rules = list(check_rules(stored))
        is_from_later_version = bool(self._unknown or unknown_rules)
        yield "format", list(self._unknown)
        yield "rules", unknown_rules
        yield "models", list(check_scorer(stored))
        yield "rows", list(check_accounting(stored))
        if stored.generations:
            yield "generation", list(check_generation(stored))
        yield "wer", list(check_transcripts(stored))
        yield "totals", list(check_totals(stored))
        yield "fingerprint", list(check_standing(stored))
        yield "report", list(check_report(self._page, stored, is_from_later_version))

    def contents(self) -> Contents:
        """Once the checks have passed: the bundle under today's rules, so that claiming earlier ones gains nothing."""
        stored = self.stored
        today = replace(stored, rows=with_copy_flags(stored.rows))
        if today.rows == stored.rows:
            results = derive_standing(today).model_copy(update={"cells": stored.results.cells})
        else:
            results = derive_results(today)
        return replace(today, results=results, stored_results_are_outdated=results != stored.results)
