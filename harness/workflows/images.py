"""`image`: build the container image for a manifest or for an audit."""

from pathlib import Path

from harness.arguments import Names, PathLike
from harness.audit.in_container import models_for_image
from harness.bundle.contents import PROVENANCE
from harness.container.image import build_image
from harness.engine.plan import choose_models, make_plan
from harness.evaluation.mounts import pins_in_image
from harness.evaluation.preflight import read_lists
from harness.evaluation.request import Selection
from harness.installation import require_whole_install
from harness.locating.evaluation import Evaluation, open_evaluation
from harness.models.store.choices import ModelChoice, with_manifest_models
from harness.progress import QUIET, Progress
from harness.publishing.bundles import load


def image(
    manifest_or_bundle: PathLike,
    *,
    data: PathLike | None = None,
    models: str = "official",
    metrics: Names | None = None,
    model: Names = (),
    base: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> str:
    """Build the image with the models that a manifest needs, or that a bundle's audit needs. Returns its tag."""
    require_whole_install()
    path, selection = Path(manifest_or_bundle), Selection.parse(models, metrics, model)
    if path.suffix == ".zip" or (path / PROVENANCE).is_file() or any(path.glob(f"*/{PROVENANCE}")):
        choices = models_for_image(load(path), selection.chosen)
    else:
        choices = list(_choices_for(open_evaluation(manifest_or_bundle, data), selection).values())
    return build_image(pins_in_image(choices), base, force, progress)


def _choices_for(evaluation: Evaluation, selection: Selection) -> dict[str, ModelChoice]:
    """Without the lists, for every language that they could hold."""
    manifest = evaluation.manifest
    plan = make_plan(manifest.protocol, manifest.settings, selection.metrics, dict.fromkeys(manifest.lists))
    languages = {}
    for name, spec in manifest.lists.items():
        languages[name] = {spec.language} if spec.language in plan.languages else set(plan.languages)
    if all(evaluation.data.locate(spec.utterances).exists() for spec in manifest.lists.values()):
        for name, utterances in read_lists(manifest, evaluation.data).items():
            languages[name] = {entry.utterance.language for entry in utterances.entries}
    roles = sorted({role for name in languages for role in plan.roles_for(name, filter(None, languages[name]))})
    pinned = {role: spec for role, spec in manifest.models.items() if role in roles}
    return choose_models(plan.protocol, roles, selection.models, with_manifest_models(pinned, selection.chosen))
