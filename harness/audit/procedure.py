"""The steps of an audit: compare the inputs, re-score a random sample, screen the other rows, and write the record."""

import random
from collections.abc import Sequence
from pathlib import Path

from harness.audit import records, statistics
from harness.audit.findings import Findings
from harness.audit.inputs import find_inputs
from harness.audit.judge import Meaning, Pair, Ruling, judge_inputs, judge_scores, ran_out_of_memory
from harness.audit.models import audit_plan, screen_plan, why_unchecked
from harness.audit.ratings import check_ratings
from harness.audit.request import AuditRequest
from harness.audit.rescoring import Rescorer, in_steps, recorded_rescorer
from harness.audit.screen import MOST_SUSPECTS
from harness.audit.screening import Screening
from harness.bundle.audit_record import AuditRecord
from harness.bundle.rows import Row, RowKey
from harness.bundle.rules import tables
from harness.engine.executor import Executor, ExecutorOptions
from harness.errors import listing
from harness.inputs.dataset import UnscoredRow, inspect_rows
from harness.progress import NotesOnly, Progress
from harness.publishing.bundles import Bundle

_LARGEST_STEP = 64


def execute_audit(bundle: Bundle, request: AuditRequest, progress: Progress) -> AuditRecord:
    audit = _Audit(bundle, request, progress)
    rescorable = audit.compare_inputs()
    if rescorable and audit.metrics and not audit.findings.input_faults:
        options = ExecutorOptions.parse(request.device, "fp32", cache=False, ray=None)
        with Executor(options, NotesOnly(progress), keep_loaded=True) as executor:
            audit.rescore(rescorable, executor)
    return audit.record()


class _Audit:
    def __init__(self, bundle: Bundle, request: AuditRequest, progress: Progress) -> None:
        self._bundle = bundle
        self._provenance = bundle.provenance
        self._request = request
        self._progress = progress
        self._inputs = find_inputs(bundle, request.data, request.systems, dict(request.lists))
        self._claimed = [row for row in bundle.rows if row.system in request.systems]
        self._pairs: dict[RowKey, Pair] = {}
        self._rescorer: Rescorer | None = None
        self._screening: Screening | None = None
        self._was_stopped = False
        self._plan = audit_plan(bundle.provenance, request.plugins)
        self.metrics = list(self._plan.scales)
        self.findings = Findings()

    def compare_inputs(self) -> list[UnscoredRow]:
        """Compares all that needs no model, in every row. Returns the rows whose files the auditor has."""
        findings = self.findings
        for note in self._inputs.notes:
            self._progress.note(note)
        rows = inspect_rows(self._inputs.located, self._progress)
        findings.input_faults += self._inputs.faults + records.unmatched_rows(self._claimed, rows)

        self._pairs = records.pair_rows(self._bundle, rows)
        differing_files = {}
        for pair in self._pairs.values():
            rulings = judge_inputs(pair)
            findings.add_inputs(pair, rulings)
            differing_files.update(dict.fromkeys(_files_at_fault(pair, rulings)))
        if differing_files:  # The record may be published, so only the auditor's own screen shows these paths.
            self._progress.note(f"These files of yours are not what the bundle records:{listing(differing_files, 10)}")

        ratings = check_ratings(self._bundle, self._request.data)
        findings.input_faults += ratings.faults
        findings.unchecked += ratings.unchecked
        for metric in self._provenance.metrics:
            if metric not in self.metrics:
                findings.unchecked.append(why_unchecked(metric, self._provenance, self._request.plugins))
        return [row for row in rows if row.key in self._pairs and self._pairs[row.key].can_be_rescored]

    def rescore(self, rows: Sequence[UnscoredRow], executor: Executor) -> None:
        request = self._request
        # In random order, so that the rows done so far are a random sample whenever the audit stops.
        sample = random.Random(request.seed).sample(rows, min(request.sample or len(rows), len(rows)))
        sampled = {row.key for row in sample}
        others = [row for row in rows if row.key not in sampled]
        will_screen = request.screen and bool(others) and bool(screen_plan(self._provenance).scales)
        then = f", then screening the other {len(others):,} with the small models" if will_screen else ""
        self._progress.note(
            f"Seed {request.seed}: re-scoring {len(sample):,} of {len(self._claimed):,} rows{then}. "
            "Ctrl-C reports on those done."
        )

        rescorer, faults = recorded_rescorer(
            self._bundle, self._plan, request.chosen, rows, self._inputs.lists, executor, self._progress
        )
        self._rescorer = rescorer
        self.findings.input_faults += faults
        if faults:
            return
        if will_screen:
            self._screening = Screening(others, self._provenance, executor, self._progress)
        try:
            self._say_how_long(rescorer, sample, others)
            self._judge_sample(rescorer, sample)
            if self._screening:
                self._judge_suspects(rescorer, self._screening)
        except KeyboardInterrupt:
            self._was_stopped = True

    def _say_how_long(self, rescorer: Rescorer, sample: Sequence[UnscoredRow], others: Sequence[UnscoredRow]) -> None:
        seconds_a_row = rescorer.seconds_a_row([*sample, *others] if self._screening else sample)
        estimate = f"The sample will take about {_duration(seconds_a_row * len(sample))}"
        if self._screening:
            estimate += f", the screen about {_duration(self._screening.seconds())}"
            estimate += (
                f", and the rows that it picks up to {_duration(seconds_a_row * min(len(others), MOST_SUSPECTS))}"
            )
        self._progress.note(f"{estimate}.")

    def _judge_sample(self, rescorer: Rescorer, sample: Sequence[UnscoredRow]) -> None:
        with self._progress.stage("Re-scoring", len(sample)) as advance:
            for step in in_steps(sample, _LARGEST_STEP):
                for row, rescored in zip(step, rescorer.score(step), strict=True):
                    self.findings.sample.append(self._judge(rescorer, row, rescored))
                advance(len(step))

    def _judge_suspects(self, rescorer: Rescorer, screening: Screening) -> None:
        suspects = screening.find_suspects(self._pairs)
        with self._progress.stage("Re-scoring what the screen picked", len(suspects)) as advance:
            for step in in_steps(suspects, _LARGEST_STEP):
                for row, rescored in zip(step, rescorer.score(step), strict=True):
                    self._judge(rescorer, row, rescored)
                    screening.rescored += 1
                advance(len(step))

    def _judge(self, rescorer: Rescorer, row: UnscoredRow, rescored: Row) -> Pair:
        unchecked_metrics = [metric for metric in self._provenance.metrics if metric not in self.metrics]
        pair = records.with_scores(self._pairs[row.key], rescored, unchecked_metrics)
        out_of_memory = [metric for metric in self.metrics if ran_out_of_memory(rescored, metric)]
        rulings = judge_scores(pair, out_of_memory)
        self.findings.add_scores(pair, rulings, self._is_near_tie(rescorer, row, pair, rulings))
        return pair

    def _is_near_tie(self, rescorer: Rescorer, row: UnscoredRow, pair: Pair, rulings: Sequence[Ruling]) -> bool:
        """Whether only the transcript differs, and the auditor's own model could have given the claimed one."""
        scales = self._provenance.scales
        false = [ruling for ruling in rulings if ruling.meaning is Meaning.FALSE]
        if not false or any(ruling.metric and not scales[ruling.metric].from_transcript for ruling in false):
            return False
        claimed = pair.claimed
        found = pair.found
        if claimed.transcript is None or claimed.transcript == found.transcript:
            return False
        # `verify` has derived the claimed scores from the claimed transcript, but not which metrics have one.
        from_transcript = [metric for metric in claimed.scores if scales[metric].from_transcript]
        if not from_transcript or from_transcript != [
            metric for metric in found.scores if scales[metric].from_transcript
        ]:
            return False
        return rescorer.could_hear(row, from_transcript[0], claimed.transcript)

    def _refutes_the_import(self) -> bool:
        """Only seed-tts-eval's recogniser is known to be ours, and only with the official models."""
        imported = self._provenance.imported
        if imported is None or imported.tool != "seed-tts-eval" or self._rescorer is None:
            return False
        protocol = tables.PROTOCOLS[self._provenance.protocol]
        if not all(protocol.is_official(role, model.record) for role, model in self._rescorer.models.items()):
            return False
        return statistics.is_clearly_worse(self.findings.sample, self._provenance)

    def record(self) -> AuditRecord:
        findings = self.findings
        differing = findings.differing
        inconclusive = findings.inconclusive
        if self._refutes_the_import():
            differing = [finding for finding in inconclusive if finding.found_transcript is not None]
            inconclusive = [finding for finding in inconclusive if finding.found_transcript is None]
        # The screen picks rows that look too good, so only the ties of the random sample are fair coins.
        sampled = {pair.claimed.key for pair in findings.sample}
        sampled_ties = [pair for pair in findings.ties if pair.claimed.key in sampled]
        is_comparable = not findings.input_faults and not self._provenance.imported

        record = AuditRecord(
            **records.identity_of_an_audit(self._bundle, self._request),
            outcome="stopped early" if self._was_stopped else "passed",
            devices=sorted(self._rescorer.devices) if self._rescorer else [],
            models=self._rescorer.labels if self._rescorer else {},
            lists=self._inputs.lists,
            rows=len(self._claimed),
            rescored=len(findings.sample),
            chance_to_find_one_percent=statistics.chance_to_find(len(self._claimed), len(findings.sample)),
            screen=self._screening.record() if self._screening else None,
            scales={metric: self._provenance.scales[metric] for metric in self.metrics},
            tolerances={metric: tables.rules_of(metric).tolerance for metric in self.metrics},
            input_faults=list(dict.fromkeys(findings.input_faults)),
            unchecked=findings.unchecked,
            reread=[f"{text}, in {count:,} row(s)" for text, count in findings.rereadings.items()],
            moved_by_rereading=records.results_that_move(self._pairs.values()) if is_comparable else [],
            differing=differing,
            inconclusive=inconclusive,
            near_ties=findings.near_ties,
            worth_of_ties=list(statistics.worth_of_ties(findings.ties, self._bundle)),
            ties_beyond_chance=list(statistics.ties_beyond_chance(sampled_ties, self._provenance)),
            totals=list(statistics.sample_totals(findings.sample, self._provenance, self.metrics)),
        )
        return record.model_copy(update={"outcome": record.due_outcome})


def _files_at_fault(pair: Pair, rulings: Sequence[Ruling]) -> list[str]:
    kinds = [ruling.kind for ruling in rulings if ruling.meaning is Meaning.FALSE and ruling.kind]
    return [str(pair.files[kind].location) for kind in kinds if isinstance(pair.files[kind].location, Path)]


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    if seconds < 90 * 60:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"
