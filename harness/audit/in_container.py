"""An audit in the image."""

import shlex
from collections.abc import Mapping

from harness.audit.inputs import find_inputs
from harness.audit.models import audit_plan, recorded_choices, screen_choices
from harness.audit.request import AuditRequest
from harness.bundle.audit_record import AuditRecord
from harness.bundle.contents import AUDIT, Contents
from harness.container.gpu_requests import device_inside
from harness.container.launcher import NO_PLUGINS_IN_THE_IMAGE, launch
from harness.errors import BadInput
from harness.evaluation.mounts import pins_in_image, readable_paths
from harness.models.store.choices import ModelChoice, as_options, recorded_choice
from harness.progress import Progress


def models_for_image(bundle: Contents, chosen: Mapping[str, ModelChoice]) -> list[ModelChoice]:
    """The recorded models, and the small ones for the screen."""
    provenance = bundle.provenance
    choices = dict(chosen)
    for role, record in provenance.models.items():
        if role not in choices:  # An author's own weights for a pin are mounted when the audit runs.
            choices[role] = recorded_choice(role, record) if record.is_hugging_face else ModelChoice(record.name)
    return [*choices.values(), *_small_models(bundle)]


def _small_models(bundle: Contents) -> list[ModelChoice]:
    return list(screen_choices(bundle.provenance, [(row.set, row.language) for row in bundle.rows]).values())


def audit_in_container(bundle: Contents, request: AuditRequest, progress: Progress) -> AuditRecord:
    if request.plugins:
        raise BadInput(NO_PLUGINS_IN_THE_IMAGE)
    inputs = find_inputs(bundle, request.data, request.systems, dict(request.lists))
    plan = audit_plan(bundle.provenance, {})
    choices = list(recorded_choices(plan, bundle.provenance, request.chosen, inputs.located).values())
    if request.screen and request.sample is not None and request.sample < len(inputs.located):
        choices += _small_models(bundle)
    device = device_inside(request.device)
    named = [*inputs.list_paths, *map(request.data.locate, bundle.manifest.ratings)]
    files = launch(
        "audit",
        request.model_copy(update={"device": device}),
        readable_paths(request.data, named, inputs.located, choices, request.bundle),
        pins_in_image(choices),
        device,
        shlex.join(["speech-harness", "image", str(request.bundle), *as_options(request.chosen)]),
        progress,
    )
    return AuditRecord.model_validate_json(files[AUDIT])
