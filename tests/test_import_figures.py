"""Each figure that sglang-omni prints is checked, and a layout that we do not know never passes."""

import json
from pathlib import Path

import pytest

from harness import api
from tests.support.paths import shared

FILES = Path(__file__).parent / "failing_inputs" / "result-files"

# Worked out by hand from the four rows, whose rates are 0, 0, 1/7 and 0 over 23 words.
WHOLE_SUMMARY = {
    "wer_per_sample_median": 0.0,
    "wer_per_sample_std": 3**0.5 / 28,
    "wer_per_sample_p95": 0.85 / 7,
    "wer_per_sample_max": 1 / 7,
    "wer_below_50_corpus": 1 / 23,
    "n_above_50_pct_wer": 0,
    "pct_above_50_pct_wer": 0.0,
    "latency_mean_s": 0.4,
    "rtf_mean": 0.16,
}


@pytest.fixture
def document():
    read = json.loads((FILES / "sglang-omni.json").read_text("utf-8"))
    read["summary"] |= WHOLE_SUMMARY
    return read


@pytest.fixture
def run(cli, tmp_path):
    def import_document(document, code):
        (tmp_path / "results.json").write_text(json.dumps(document))
        return cli("import", tmp_path / "results.json", "--out", tmp_path / "b", "--force", code=code).out

    return import_document


def test_an_honest_file_passes_by_whispers_rules(run, document, tmp_path):
    printed = run(document, 0)
    assert "4.348% (wer_corpus, pooled), and its rows give 4.348%: equal" in printed
    assert "3.571% (wer_per_sample_mean, mean), and its rows give 3.571%: equal" in printed
    assert "All 4 rows have the WER" in printed
    assert api.load(tmp_path / "b").value("wer") == pytest.approx(1 / 23)


def test_false_totals_fail(cli, tmp_path):
    printed = cli("import", FILES / "sglang-omni-false-total.json", "--out", tmp_path / "b", code=1).out
    assert "rows give 14.815%: NOT equal" in printed
    assert "rows give 15.278%: NOT equal" in printed


def test_no_figure_of_the_summary_can_be_changed(document, tmp_path):
    for key in document["summary"].keys() - {"lang", "latency_mean_s", "rtf_mean"}:
        value = document["summary"][key]
        changed = document | {"summary": document["summary"] | {key: value + (1 if value in (0, 4) else -1e-4)}}
        (tmp_path / "results.json").write_text(json.dumps(changed))
        findings = api.import_results(tmp_path / "results.json").findings
        assert (findings.outcome, [total.key for total in findings.totals if not total.is_equal]) == ("failed", [key])


@pytest.mark.parametrize(
    "change",
    [
        lambda document: document["summary"].update(wer_trimmed=0.001),
        lambda document: document["summary"].update(wer_corpus="0.1%"),
        lambda document: document["summary"].update(wer_corpus=float("nan")),
        lambda document: document.update(summary={"lang": "en"}),
        lambda document: document.update(headline={"wer": 0.001}),
    ],
)
def test_a_figure_that_was_not_checked_keeps_the_file_from_passing(run, document, change):
    change(document)
    assert "keeps the file from passing" in run(document, 3)


def test_unknown_text_rules_are_neither_a_pass_nor_a_forgery(run, document):
    document["per_sample"][2].update(ref_norm="leaving before rain", hyp_norm="leaving before train", wer=0.333333)
    document["summary"] = {"lang": "en", "wer_corpus": 1 / 19}
    assert "text rules that this version does not know" in run(document, 3)
    document["summary"]["wer_corpus"] = 0.01
    assert "NOT equal" in run(document, 1)


def test_a_forged_normalised_transcript_does_not_hide_an_error(run, document):
    row = document["per_sample"][2]
    row.update(hyp_norm=row["ref_norm"], wer=0.0)
    document["summary"] = {"lang": "en", "wer_corpus": 0.0}
    assert "transcripts give:\n    u3" in run(document, 1)


def test_a_row_that_the_tool_gave_up_on_is_named(run, document):
    document["per_sample"].append({"id": "u5", "target_text": "Hello there.", "wer": None, "is_success": False})
    document["summary"].update(total_samples=5, skipped=1)
    assert "u5 (it failed)" in run(document, 3)


def test_rows_that_a_file_counts_and_does_not_hold_are_accounted_for(run, tmp_path):
    document = json.loads((shared("results") / "sglang-omni-en-350.json").read_text("utf-8"))
    kept = [row for row in document["per_sample"] if row["wer"] < 0.2]
    mean = sum(row["wer"] for row in kept) / len(kept)
    document["summary"].update(wer_mean=round(mean, 6), wer_mean_pct=round(100 * mean, 2))
    assert "350 (total_samples, rows), and its rows give 333: NOT equal" in run(document | {"per_sample": kept}, 1)
    results = api.load(tmp_path / "b").results
    assert (results.status, results.cells[0].scored, results.cells[0].excluded) == ("incomplete", 333, 17)
