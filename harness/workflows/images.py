"""`image`, and what a job in the image must be able to read."""

import os
from collections.abc import Iterable
from pathlib import Path

from harness.bundle.contents import PROVENANCE
from harness.container.image import build_image
from harness.engine.plan import choose_models, make_plan
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.dataset import LocatedRow
from harness.installation import require_whole_install
from harness.models.store.choices import ModelChoice
from harness.progress import QUIET, Progress
from harness.workflows.bundles import load
from harness.workflows.preflight import read_lists
from harness.workflows.request import Evaluation, Names, PathLike, Selection, open_evaluation

_MOST_LINKS = 40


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
        recorded = {role: ModelChoice(record.name) for role, record in load(path).provenance.models.items()}
        choices = recorded | dict(selection.chosen)
    else:
        choices = _choices_for(open_evaluation(manifest_or_bundle, data), selection)
    return build_image(pins_in_image(choices.values()), base, force, progress)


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
    return choose_models(plan.protocol, roles, selection.models, selection.chosen)


def pins_in_image(choices: Iterable[ModelChoice]) -> set[str]:
    """A model whose files are all the user's own is mounted, not built in."""
    return {choice.name for choice in choices if choice.stored_files()}


def readable_paths(
    data: DataFolder,
    named: Iterable[Path],
    rows: Iterable[LocatedRow],
    choices: Iterable[ModelChoice],
    other: Path | None,
) -> set[Path]:
    """The data, any folders outside it, one other path, the user's own weights, and wherever links among them lead."""
    pending = {*named, *(file.location for row in rows for file in row.files.values())}
    outside = {path.parent for path in pending if not path.is_relative_to(data.root)}
    singles = [*filter(None, [other]), *(path for choice in choices for path in choice.own_files().values())]
    readable = {data.root, *(path for path in singles if path.exists()), *(path for path in outside if path.is_dir())}
    for _ in range(_MOST_LINKS):
        links = {step for step in {step for path in pending for step in (path, *path.parents)} if step.is_symlink()}
        # A mount point is resolved by the engine; only the links below one are followed inside the container.
        below = {link for link in links if not readable.isdisjoint(link.parents)}
        targets = {link: absolute(link.parent / os.readlink(link)) for link in below if link.exists()}  # noqa: PTH115
        readable |= {target if target.is_dir() else target.parent for target in targets.values()}
        pending = {targets[s] / path.relative_to(s) for path in pending for s in (path, *path.parents) if s in targets}
    return readable
