"""`report.html`. `verify` renders it again and compares the bytes, so its output is part of the bundle format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.analysis.arithmetic import check_averages
from harness.analysis.claims import judge_claims
from harness.bundle.contents import Contents
from harness.bundle.fingerprint import model_label
from harness.metrics import METRICS
from harness.metrics.metric import Metric
from harness.metrics.text import aligned_spans
from harness.metrics.wer import words_of
from harness.report import claims, results
from harness.report.plots import plots
from harness.report.table import Table
from harness.report.templating import template
from harness.rows import Row

_WORST_ROWS = 10
_MOST_EXCLUDED = 200
_MOST_WORDS = 600

Players = Callable[[Row], dict[str, str]]
"""Gives a row's audio by slot, each as a data address."""


@dataclass(frozen=True)
class _Example:
    row: Row
    score: str
    spans: list[tuple[str, str]]  # The text's words against the transcript's.
    players: dict[str, str]


def render_report(contents: Contents, players: Players | None = None) -> str:
    provenance = contents.provenance
    verdicts = judge_claims(contents.manifest, contents)
    averages = list(check_averages(contents.manifest.claims))
    metrics = [METRICS[name] for name in provenance.metrics if METRICS[name].better]
    return template("report.html").render(
        name=contents.manifest.name,
        systems=list(contents.manifest.systems),
        results=contents.results,
        provenance=provenance,
        is_copy=players is not None,
        standing=results.standing_lines(contents.results),
        result_tables=list(results.result_tables(contents.results)),
        detail_tables=list(results.detail_tables(contents.results)),
        verdict_tables=list(claims.verdict_tables(verdicts)),
        reasons=claims.reason_lines(verdicts),
        average_table=claims.average_table(averages),
        average_findings=claims.average_findings(averages),
        plots=list(plots(contents)),
        excluded=results.excluded_table(provenance.excluded_files, _MOST_EXCLUDED),
        flags=results.flag_table(contents.results),
        worst={metric.heading: _worst(contents, metric, players) for metric in metrics},
        records=_record_tables(contents),
        not_measured=list(dict.fromkeys(provenance.not_measured.values())),
    )


def _worst(contents: Contents, metric: Metric, players: Players | None) -> list[_Example]:
    name = metric.name
    counted = (row for row in contents.rows if row.counts_toward(name))
    ranked = sorted(counted, key=lambda row: row.scores[name], reverse=metric.better == "lower")
    worst_of_language = {row.language: rank for rank, row in reversed(list(enumerate(ranked)))}
    rows = [row for rank, row in enumerate(ranked) if rank < _WORST_ROWS or worst_of_language[row.language] == rank]
    examples = []
    for row in (row for row in rows if metric.better == "higher" or row.scores[name] > 0):
        spans = []
        if name == "wer":
            texts = (row.text, row.transcript or "")
            said, heard = (words_of(text, row.language, contents.provenance.settings) for text in texts)
            spans = [(_joined(a, row), _joined(b, row)) for a, b in aligned_spans(said, heard)][:_MOST_WORDS]
        examples.append(_Example(row, metric.shown(row.scores[name]), spans, players(row) if players else {}))
    return examples


def _joined(words: Sequence[str], row: Row) -> str:
    return ("" if row.language == "zh" else " ").join(words)


def _record_tables(contents: Contents) -> list[Table]:
    provenance = contents.provenance

    def chosen_by(name: str) -> str:
        return "this tool" if name in provenance.our_choices else "the protocol's authors"

    runs = [
        [
            f"shard {run.shard.number}/{run.shard.of}" if run.shard else "whole",
            run.finished,
            f"{run.harness.version}, code {run.harness.code_sha256[:12]}",
            ", ".join(run.devices) or "none",
            run.precision,
            run.container.image_id[:19] if run.container else "no",
            f"{run.rows_from_cache} of {run.rows}",
        ]
        for run in provenance.runs[:_MOST_EXCLUDED]
    ]
    return [
        Table("Models", ["Role", "Model"], [[role, model_label(model)] for role, model in provenance.models.items()]),
        Table(
            "Settings",
            ["Setting", "Value", "Default set by"],
            [[k, v, chosen_by(k)] for k, v in provenance.settings.items()],
        ),
        Table("Licences", ["Covers", "Licence", "Note"], [[n.covers, n.licence, n.note] for n in provenance.licences]),
        Table(
            "Runs", ["Part", "Finished", "speech-harness", "Device", "Precision", "Container", "Rows from cache"], runs
        ),
    ]
