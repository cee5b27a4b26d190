"""`image`, and what a job in the image must be able to read."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.container.image import build_image
from harness.engine.plan import choose_models, make_plan
from harness.inputs.data_folder import absolute
from harness.inputs.dataset import LocatedRow
from harness.models.store.choices import ModelChoice
from harness.progress import QUIET, Progress
from harness.protocols import protocol_named
from harness.workflows.bundles import load
from harness.workflows.request import PathLike, Selection, Source, open_source
from harness.workflows.survey import read_utterances

_MOST_LINKS = 40


def image(
    manifest_or_bundle: PathLike,
    *,
    data: PathLike | None = None,
    models: str = "official",
    metrics: Sequence[str] | None = None,
    model: Sequence[str] = (),
    base: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> str:
    """Build the image with the models that a manifest needs, or that a bundle's audit needs. Returns its tag."""
    path, selection = Path(manifest_or_bundle), Selection.parse(models, metrics, model)
    if (path / "provenance.json").is_file() or path.suffix == ".zip":
        recorded = load(path).provenance.models
        choices = [selection.chosen.get(role, ModelChoice(record.name)) for role, record in recorded.items()]
    else:
        source = open_source(manifest_or_bundle, data)
        manifest, protocol = source.manifest, protocol_named(source.manifest.protocol)
        languages: Iterable[str] = [manifest.language] if manifest.language else protocol.languages
        if source.data.locate(manifest.utterances).exists():
            languages = (entry.utterance.language for entry in read_utterances(source).entries)
        plan = make_plan(protocol, manifest.settings, metrics, None)
        choices = list(choose_models(plan, plan.roles(languages), selection.models, selection.chosen).values())
    return build_image(pins_in_image(choices), base, force, progress)


def pins_in_image(choices: Iterable[ModelChoice]) -> set[str]:
    """A model whose files are all the user's own is mounted, not built in."""
    return {choice.name for choice in choices if choice.stored_files()}


def readable_paths(source: Source, items: Iterable[LocatedRow], choices: Iterable[ModelChoice]) -> set[Path]:
    """The data, the checksums, the user's own weights, and wherever links among them lead."""
    manifest = source.manifest
    names = {manifest.utterances, *manifest.ratings, *(path for item in items for path in item.paths.values())}
    singles = [*filter(None, [source.checksums]), *(path for choice in choices for path in choice.own_files().values())]
    readable = {*source.data.roots.values(), *(path for path in singles if path.exists())}
    pending = {source.data.locate(name) for name in names}
    for _ in range(_MOST_LINKS):
        links = {step for step in {step for path in pending for step in (path, *path.parents)} if step.is_symlink()}
        # A mount point is resolved by the engine; only the links below one are followed inside the container.
        below = {link for link in links if not readable.isdisjoint(link.parents)}
        targets = {link: absolute(link.parent / os.readlink(link)) for link in below if link.exists()}  # noqa: PTH115
        readable |= {target if target.is_dir() else target.parent for target in targets.values()}
        pending = {targets[s] / path.relative_to(s) for path in pending for s in (path, *path.parents) if s in targets}
    return readable
