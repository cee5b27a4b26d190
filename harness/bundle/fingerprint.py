"""What makes two numbers comparable, derived from the rows and the provenance."""

from collections.abc import Sequence

from harness.bundle.provenance import Provenance
from harness.files import sha256_json
from harness.inputs.utterances import PATH_COLUMNS
from harness.models.pins import ModelRecord, pin_named
from harness.protocols import protocol_named
from harness.rows import Row

_DIGEST_LENGTH = 16  # Too long to find another list with the same digest by trial.
_REVISION_LENGTH = 7


def listed_as(row: Row) -> tuple[str | None, ...]:
    """What the list says of a row, with each file that it names by content."""
    return row.id, row.text, row.language, row.source_text, *map(row.sha256_of, PATH_COLUMNS)


def list_label(rows: Sequence[Row]) -> str:
    listed = sorted({row.id: listed_as(row) for row in rows}.values())
    return f"{len(listed)}@{sha256_json(listed)[:_DIGEST_LENGTH]}"


def model_label(model: ModelRecord) -> str:
    if model.is_pinned:
        return f"{model.name}@{pin_named(model.name).revision[:_REVISION_LENGTH]}"
    return f"{model.name}@own-{sha256_json(model.hashes)[:_DIGEST_LENGTH]}"


def changed_settings(provenance: Provenance) -> list[str]:
    official = protocol_named(provenance.protocol).official_settings(provenance.metrics)
    return [f"{name}={value}" for name, value in sorted(provenance.settings.items()) if official.get(name) != value]


def recipe(provenance: Provenance) -> str:
    """The fingerprint's part that does not depend on the list."""
    models = (f"{role}:{model_label(model)}" for role, model in sorted(provenance.models.items()))
    settings = ",".join(changed_settings(provenance)) or "official"
    return "|".join([*models, f"metrics:{','.join(provenance.metrics)}", f"settings:{settings}"])


def fingerprint(rows: Sequence[Row], provenance: Provenance) -> str:
    return f"{provenance.protocol}|list:{list_label(rows)}|{recipe(provenance)}"


def departures(provenance: Provenance) -> list[str]:
    """Each way in which a run left the protocol's official models and settings. With none, it is comparable."""
    protocol = protocol_named(provenance.protocol)
    return [
        f"{role} is {model.name if model.is_pinned else model_label(model)}, not {protocol.official_model(role)}"
        for role, model in sorted(provenance.models.items())
        if not model.is_pinned or model.name != protocol.official_model(role)
    ] + [f"the setting {setting} is not the protocol's" for setting in changed_settings(provenance)]
