"""Metrics as people name them: WER is called CER where characters are counted."""

from collections.abc import Collection, Iterable

from harness.bundle.provenance import Provenance, Scale
from harness.bundle.rules.tables import WER

CER = "cer"


def metric_named(written: str, available: Collection[str]) -> str:
    name = written.strip().lower()
    return WER if name == CER and CER not in available else name


def counts_characters(languages: Iterable[str], provenance: Provenance) -> bool:
    return {provenance.languages[language].unit for language in languages} == {"character"}


def scale_for(metric: str, languages: Iterable[str], provenance: Provenance) -> Scale:
    """The metric's scale, with the label that it has in these languages."""
    scale = provenance.scales[metric]
    is_cer = metric == WER and metric not in provenance.stated_metrics and counts_characters(languages, provenance)
    return scale.model_copy(update={"label": "CER"}) if is_cer else scale
