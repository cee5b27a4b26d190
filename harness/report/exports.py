"""A bundle for a paper or a spreadsheet. Each form says whether it is comparable, and what is excluded."""

from harness.bundle.contents import Contents
from harness.bundle.fingerprint import model_label
from harness.bundle.intervals import RESAMPLES
from harness.metrics import METRICS
from harness.report.results import result_tables, standing_lines
from harness.report.table import as_csv, as_latex, as_markdown, latex_text, markdown_text, visible

_CELL_FIELDS = ("system", "against", "language", "metric", "value", "low", "high", "scored", "excluded", "declared")


def markdown(contents: Contents, bundle_id: str) -> str:
    tables = [as_markdown(table) for table in result_tables(contents.results)]
    notes = " ".join(map(markdown_text, standing_lines(contents.results)))
    return "\n".join(
        [*tables, f"{notes}\n", f"Fingerprint: `{contents.results.fingerprint}`. Bundle: `{bundle_id}`.\n"]
    )


def latex(contents: Contents, bundle_id: str) -> str:
    standing = latex_text(" ".join(standing_lines(contents.results)))
    breakable = latex_text(contents.results.fingerprint).replace(r"\textbar{}", r"\textbar\allowbreak{}")
    tables = (
        f"\\begin{{table*}}\n\\centering\\small\n\\caption{{{latex_text(table.title)}. {standing}}}\n{as_latex(table)}"
        f"\\par\\smallskip\\scriptsize Fingerprint \\texttt{{{breakable}}}. Bundle \\texttt{{{bundle_id[:16]}}}.\n"
        "\\end{table*}\n"
        for table in result_tables(contents.results)
    )
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(tables)


def totals_csv(contents: Contents, bundle_id: str) -> str:
    """WER is a fraction here, as in every file."""
    results, fields = contents.results, (*_CELL_FIELDS, "value_with_excluded")
    shared = (results.standing, results.fingerprint, bundle_id)
    rows = ([*(getattr(cell, field) for field in fields), *shared] for cell in results.cells)
    return as_csv([*fields, "status", "fingerprint", "bundle"], rows)


def rows_csv(contents: Contents, bundle_id: str) -> str:
    metrics = contents.provenance.metrics
    rows = (
        [
            *(row.system, row.id, row.language, row.text, row.transcript),
            *(row.scores.get(metric) for metric in metrics),
            *(row.excluded[metric].reason if metric in row.excluded else None for metric in metrics),
            " ".join(row.flags),
            contents.results.standing,
        ]
        for row in contents.rows
    )
    header = ["system", "id", "language", "text", "transcript", *metrics, *(f"{name}_excluded" for name in metrics)]
    return as_csv([*header, "flags", "status"], rows)


def methods(contents: Contents, bundle_id: str) -> str:
    provenance, results = contents.provenance, contents.results
    models = "; ".join(f"{role}: {model_label(model)}" for role, model in provenance.models.items())
    declared = sum(file.declared for file in provenance.excluded_files)
    sentences = [
        f"We measured {', '.join(METRICS[name].label for name in provenance.metrics)} on {provenance.utterances.rows} "
        f"utterances by the {provenance.protocol} protocol, with speech-harness {provenance.runs[0].harness.version}"
        f"{f' ({models})' if models else ''}.",
        {"mean": "WER is the mean of per-utterance rates.", "pooled": "WER is all word errors over all words."}.get(
            provenance.settings.get("wer.average", "")
        ),
        f"Intervals are 95% studentised bootstrap intervals over prompts ({RESAMPLES} resamples)."
        * any(cell.low is not None and cell.against is None for cell in results.cells),
        f"{len(provenance.excluded_files)} score(s) were excluded, {declared} of them declared with a reason.",
        f"The result is {'one shard of a run' if results.status == 'shard' else results.status}."
        * (results.status != "complete"),
        f"These numbers are not comparable with published ones: {'; '.join(results.departures)}."
        * (not results.comparable),
        f"The fingerprint is {results.fingerprint} and the bundle ID is {bundle_id}.",
    ]
    return visible(" ".join(filter(None, sentences))) + "\n"
