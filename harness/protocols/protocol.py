"""What a protocol is: frozen data that picks metrics, models and settings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from harness.errors import BadInput
from harness.inputs.manifest import LicenceNote
from harness.metrics import METRICS
from harness.metrics.metric import Setting

LIST_SETTINGS = {
    "list.accents": Setting(("composed", "as-written"), "Whether texts are put in Unicode form NFC when they are read"),
    "list.average": Setting(("mean-of-languages",), "Rows are grouped by the text's language; each weighs the same"),
}

OFFICIAL_MODELS = {
    "asr": "whisper-large-v3",
    "asr-zh": "seaco-paraformer-zh",
    "speaker": "wavlm-large-sv",
    "aligner": "wav2vec2-base-960h",
    "dnsmos": "dnsmos",
    "mosnet": "mosnet",
}
SMALL_MODELS = {"asr": "whisper-tiny", "speaker": "ge2e"}
SMALL_STAND_INS = {"asr-zh": "asr"}  # Among the small models, the first role is played by the second's model.


@dataclass(frozen=True)
class Protocol:
    name: str
    languages: tuple[str, ...]
    metrics: tuple[str, ...]
    models: Mapping[str, str]  # By role, where they differ from OFFICIAL_MODELS.
    settings: Mapping[str, str]  # Where they differ from the defaults.
    published: frozenset[str]  # The settings and roles that the protocol's authors define. The rest are our choices.
    origin: LicenceNote

    def official_model(self, role: str) -> str:
        return {**OFFICIAL_MODELS, **self.models}[role]

    def official_settings(self, metrics: Iterable[str]) -> dict[str, str]:
        """Every setting that bears on these metrics."""
        return {name: self.settings.get(name, setting.values[0]) for name, setting in settings_of(metrics).items()}

    def settings_with(self, metrics: Iterable[str], chosen: Mapping[str, str]) -> dict[str, str]:
        known = settings_of(METRICS)
        for name, value in chosen.items():
            if name not in known:
                raise BadInput(f"There is no setting {name}. The settings are: {', '.join(known)}.")
            if value not in known[name].values:
                raise BadInput(f"The setting {name} cannot be {value}. It can be: {', '.join(known[name].values)}.")
        return {name: chosen.get(name, value) for name, value in self.official_settings(metrics).items()}


def settings_of(metrics: Iterable[str]) -> dict[str, Setting]:
    return LIST_SETTINGS | {name: setting for metric in metrics for name, setting in METRICS[metric].settings.items()}
