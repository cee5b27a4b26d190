"""seed-tts-eval's own result files, for scripts that read them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from harness.bundle.contents import Contents
from harness.bundle.totals import AVERAGE, by_language, by_system
from harness.errors import BadInput
from harness.metrics.text import normalise
from harness.report.results import standing_lines
from harness.report.table import as_csv, visible
from harness.rows import Row

RESULT_FILE = "wav_res_ref_text.wer"

_WER_HEADER = ("utt", "wav_res", "res_wer", "text_ref", "text_res", "res_wer_ins", "res_wer_del", "res_wer_sub")


def seed_tts_files(contents: Contents) -> dict[str, bytes]:
    """`SYSTEM/LANGUAGE/METRIC/wav_res_ref_text.wer`, since the reference gives both metrics' files one name."""
    provenance = contents.provenance
    wanted = {"wer.text_rules": "seed-tts", "wer.average": "mean", "sim.against": "prompt"}
    fits = all(provenance.settings.get(name, value) == value for name, value in wanted.items())
    if not fits or not {"wer", "sim"} & set(provenance.metrics):
        raise BadInput(
            "These files hold WER and SIM as seed-tts-eval defines them, and this bundle has neither. Use csv."
        )
    files = {}
    folders: set[str] = set()
    for number, (system, own) in enumerate(by_system(contents.rows).items(), 1):
        folder = re.sub(r"[^\w+-]", "_", system)[:80]
        folder += f".{number}" * (folder.casefold() in folders)
        folders.add(folder.casefold())
        for language, rows in by_language(own).items():
            for metric, lines in (("wer", _wer_lines), ("sim", _sim_lines)):
                if language != AVERAGE and (counted := [row for row in rows if row.counts_toward(metric)]):
                    text = "".join("\t".join(visible(str(field)) for field in line) + "\n" for line in lines(counted))
                    files[f"{folder}/{language}/{metric}/{RESULT_FILE}"] = text.encode()
    excluded = provenance.excluded_files
    notes = [
        *standing_lines(contents.results),
        f"{len(excluded)} exclusion(s): see excluded.csv.",
        contents.results.fingerprint,
    ]
    files["status.txt"] = "".join(f"{visible(line)}\n" for line in notes).encode()
    fields = ("system", "id", "path", "metric", "reason", "declared")
    files["excluded.csv"] = as_csv(fields, ([getattr(file, name) for name in fields] for file in excluded)).encode()
    return files


def _wer_lines(rows: Sequence[Row]) -> Iterator[Sequence[object]]:
    yield _WER_HEADER
    for row in rows:
        pieces = len(normalise(row.text, row.language).split(" "))  # The reference's divisor counts empty pieces.
        rates = (row.counts["wer"][kind] / pieces for kind in ("insertions", "deletions", "substitutions"))
        yield row.inputs["audio"].path, row.scores["wer"], row.text, row.transcript, *rates
    yield (f"WER: {round(np.mean([row.scores['wer'] for row in rows]) * 100, 3)}%",)


def _sim_lines(rows: Sequence[Row]) -> Iterator[Sequence[object]]:
    scores = [float(np.float32(row.scores["sim"])) for row in rows]
    for row, score in zip(rows, scores, strict=True):
        yield f"{row.inputs['audio'].path}_0_-1|{row.inputs['prompt'].path}_0_-1", score
    yield (f"ASV: {round(np.mean(scores), 3)}",)
    yield (f"ASV-var: {round(np.var(scores), 3)}",)
