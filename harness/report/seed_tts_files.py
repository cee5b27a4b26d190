"""seed-tts-eval's own result files, for scripts that read them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from harness.bundle.contents import Contents
from harness.bundle.names import visible
from harness.bundle.provenance import LanguageRules
from harness.bundle.rows import Row, grouped
from harness.bundle.rules.tables import WER, without_revision
from harness.bundle.rules.text import TEXT_RULES
from harness.bundle.summary import standing_lines
from harness.errors import BadInput
from harness.report.markup import as_csv

RESULT_FILE = "wav_res_ref_text.wer"

_WER_HEADER = ("utt", "wav_res", "res_wer", "text_ref", "text_res", "res_wer_ins", "res_wer_del", "res_wer_sub")


def seed_tts_files(contents: Contents) -> dict[str, bytes]:
    """`SYSTEM/LANGUAGE/METRIC/wav_res_ref_text.wer`, since the reference gives both metrics' files one name.

    A set, and a take where there are several, come between the system and the language.
    """
    provenance, settings = (
        contents.provenance,
        {k: without_revision(v) for k, v in contents.provenance.settings.items()},
    )
    writers = {name: write for name, write in ((WER, _wer_lines), ("sim", _sim_lines)) if name in provenance.metrics}
    fits = settings.get("wer.average", "mean") == "mean" and settings.get("sim.against", "prompt") == "prompt"
    if not (writers and fits) or settings.get("wer.text_rules") == "whisper-english":
        raise BadInput(
            "These files hold WER and SIM as seed-tts-eval defines them, and this bundle has neither. Use csv."
        )
    folders: dict[str, str] = {}
    for number, system in enumerate(contents.manifest.systems, 1):
        folder = re.sub(r"[^\w+-]", "_", system)[:80]
        is_taken = folder.casefold() in map(str.casefold, folders.values())
        folders[system] = f"{folder}.{number}" if is_taken else folder
    has_takes = {row.system for row in contents.rows if row.take > 1}
    files = {}
    groups = grouped(contents.rows, lambda row: (row.system, row.set, row.take, row.language))
    for (system, set_name, take, language), rows in groups.items():
        parts = [folders[system], set_name, f"take-{take}" if system in has_takes else None, language]
        for metric, write in writers.items():
            if counted := [row for row in rows if row.counts_toward(metric)]:
                lines = (
                    "\t".join(visible(str(field)) for field in line)
                    for line in write(counted, provenance.languages[language])
                )
                files["/".join([*filter(None, parts), metric, RESULT_FILE])] = "".join(
                    f"{line}\n" for line in lines
                ).encode()
    excluded = provenance.excluded_files
    notes = [
        *standing_lines(contents.results),
        f"{len(excluded)} exclusion(s): see excluded.csv.",
        contents.results.fingerprint,
    ]
    files["status.txt"] = "".join(f"{visible(line)}\n" for line in notes).encode()
    fields = ("system", "id", "path", "metric", "reason", "declared", "set")
    files["excluded.csv"] = as_csv(fields, ([getattr(file, name) for name in fields] for file in excluded)).encode()
    return files


def _wer_lines(rows: Sequence[Row], rules: LanguageRules) -> Iterator[Sequence[object]]:
    yield _WER_HEADER
    for row in rows:
        # The reference's divisor counts empty pieces.
        pieces = len(TEXT_RULES[rules.text_rules](row.spoken_text, rules.unit).split(" "))
        rates = (row.counts[WER][kind] / pieces for kind in ("insertions", "deletions", "substitutions"))
        yield row.inputs["audio"].path, row.scores[WER], row.spoken_text, row.transcript, *rates
    yield (f"WER: {round(np.mean([row.scores[WER] for row in rows]) * 100, 3)}%",)


def _sim_lines(rows: Sequence[Row], rules: LanguageRules) -> Iterator[Sequence[object]]:
    scores = [float(np.float32(row.scores["sim"])) for row in rows]
    for row, score in zip(rows, scores, strict=True):
        yield f"{row.inputs['audio'].path}_0_-1|{row.inputs['prompt'].path}_0_-1", score
    yield (f"ASV: {round(np.mean(scores), 3)}",)
    yield (f"ASV-var: {round(np.var(scores), 3)}",)
