"""Whether a published table's averages follow from its own rows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal

from harness.analysis.claims import half_unit
from harness.analysis.metric_names import CER
from harness.bundle.manifest import Claim
from harness.bundle.results import AVERAGE
from harness.bundle.rules.tables import WER
from harness.records import Record


class AverageCheck(Record):
    system: str
    metric: str
    printed: str
    languages: int
    mean_of_rows: str
    follows: bool  # Allowing for the rounding of the average and of every row.
    left_out: list[str]  # The languages that some system of this table lacks.
    like_for_like: str | None  # The mean without them.


def check_averages(claims: Sequence[Claim]) -> Iterator[AverageCheck]:
    tables: dict[tuple[str | None, str | None, str | None, str], dict[str, dict[str, str]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    has_wer = any(claim.metric == WER for claim in claims)
    for claim in claims:
        # A table's average WER takes in the languages for which it prints CER.
        metric = WER if claim.metric == CER and has_wer else claim.metric
        of_system = tables[claim.source, claim.set, claim.against, metric][claim.system]
        of_system[claim.language or AVERAGE] = claim.value
    for (*_, metric), systems in tables.items():
        averaged = {name: row for name, row in systems.items() if AVERAGE in row and len(row) > 2}
        listed = [set(row) - {AVERAGE} for row in averaged.values()]
        for (system, row), languages in zip(averaged.items(), listed, strict=True):
            shared = languages.intersection(*listed)
            left_out = sorted(languages.union(*listed) - shared)
            from_rows = sum((half_unit(row[name]) for name in languages), Decimal()) / len(languages)
            reach = half_unit(row[AVERAGE]) + from_rows
            finer = half_unit(row[AVERAGE])  # Its exponent is one digit past the printed ones.
            yield AverageCheck(
                system=system,
                metric=metric,
                printed=row[AVERAGE],
                languages=len(languages),
                mean_of_rows=f"{_mean(row, languages).quantize(finer):f}",
                follows=abs(_mean(row, languages) - Decimal(row[AVERAGE])) <= reach,
                left_out=left_out,
                like_for_like=f"{_mean(row, shared).quantize(finer):f}" if left_out and shared else None,
            )


def _mean(row: Mapping[str, str], languages: Collection[str]) -> Decimal:
    return sum((Decimal(row[language]) for language in languages), Decimal()) / len(languages)
