"""Figures that other projects print for the Seed-TTS test sets. They are quoted, and nothing here checks them."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from harness.errors import BadInput

_COLUMNS = {
    "en_wer": ("seed-tts-en", "wer"),
    "en_sim": ("seed-tts-en", "sim"),
    "zh_cer": ("seed-tts-zh", "wer"),
    "zh_sim": ("seed-tts-zh", "sim"),
    "hard_cer": ("seed-tts-hard", "wer"),
    "hard_sim": ("seed-tts-hard", "sim"),
}
_USUAL_BASELINES = ("Human", "Seed-TTS", "MaskGCT", "F5-TTS", "CosyVoice2")


@dataclass(frozen=True)
class Quoted:
    system: str
    size: str
    figures: dict[tuple[str, str], str]  # By known list and metric, with the printed digits.
    source: str


def _bare(name: str) -> str:
    """Sources write F5-TTS and F5 TTS."""
    return re.sub(r"[ _-]", "", name.casefold())


def quoted_rows(systems: Sequence[str] = ()) -> list[Quoted]:
    """Every print of these systems' figures or, if none is named, the usual baselines' most widely printed."""
    with Path(__file__).with_name("seed_tts_published.tsv").open(encoding="utf-8", newline="") as lines:
        records = list(csv.DictReader(lines, delimiter="\t"))
    known = {_bare(record["system"]): record["system"] for record in records}
    if unknown := [name for name in systems if _bare(name) not in known]:
        raise BadInput(f"--quote: no figures of {unknown[0]} ship. These do: {', '.join(sorted(known.values()))}.")
    wanted = {_bare(name) for name in systems or _USUAL_BASELINES}
    rows = []
    for record in (record for record in records if _bare(record["system"]) in wanted):
        figures = {}
        for column, (known_list, metric) in _COLUMNS.items():
            if printed := record[column]:
                is_times_100 = metric == "sim" and Decimal(printed) > 1  # As some sources print it.
                figures[known_list, metric] = f"{Decimal(printed).scaleb(-2):f}" if is_times_100 else printed
        rows.append(Quoted(record["system"], record["size"], figures, record["printed_in"]))
    return rows if systems else _most_printed(rows)


def _most_printed(rows: Sequence[Quoted]) -> list[Quoted]:
    """For each system, the row whose figures the other sources repeat most."""
    prints = Counter((_bare(row.system), key, Decimal(text)) for row in rows for key, text in row.figures.items())

    def agreement(row: Quoted) -> int:
        return sum(prints[_bare(row.system), key, Decimal(text)] for key, text in row.figures.items())

    return [max((row for row in rows if _bare(row.system) == _bare(name)), key=agreement) for name in _USUAL_BASELINES]
