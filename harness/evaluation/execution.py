"""From a request to a bundle: check the inputs, provide the models, score, and assemble."""

from collections.abc import Callable, Mapping
from functools import partial

from harness.bundle.contents import Facts
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.rules.tables import ROLES
from harness.engine.executor import Executor
from harness.engine.provenance import make_provenance, run_record
from harness.engine.scoring import score_rows
from harness.evaluation.generation import generations_of
from harness.evaluation.input_check import checked_inputs
from harness.evaluation.neighbours import with_neighbouring_audio
from harness.evaluation.preflight import Preflight, preflight
from harness.evaluation.request import RunRequest
from harness.evaluation.scored_bundle import with_locations
from harness.locating.takes import describe_takes
from harness.models.store.choices import Model, ModelChoice, provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import Progress
from harness.publishing.bundles import Bundle, assemble


def execute(request: RunRequest, progress: Progress) -> Bundle:
    found = preflight(request.evaluation, request.selection, progress, request.shard)
    store = ModelStore(progress=progress)
    store.start_hashing(path for choice in found.choices.values() for path in choice.paths_in(store).values())
    with Executor(request.executor, progress) as executor:
        if found.choices:
            role, choice = next(iter(found.choices.items()))
            audio = (row.files["audio"].location for row in found.located)
            executor.import_early(ROLES[role].job, choice.pin.architecture, audio)
        bundle = execute_on(executor, partial(provide_models, store=store), request, found, progress)
    return with_locations(bundle, found)


def execute_on(
    executor: Executor,
    provide: Callable[[Mapping[str, ModelChoice]], dict[str, Model]],
    request: RunRequest,
    found: Preflight,
    progress: Progress,
) -> Bundle:
    evaluation, manifest = request.evaluation, request.evaluation.manifest
    for line in describe_takes(found.takes):
        progress.note(line)
    unscored, rated = checked_inputs(evaluation, found, progress, cache=request.executor.cache)
    sets = [with_neighbouring_audio(test_set, found.neighbours) for test_set in found.sets]
    answers = rated.answers_about(unscored, progress)
    answers.require_own_names(list(found.plan.scales))
    executor.require_devices(found.choices.values())
    models = provide(found.choices)
    scored = score_rows(unscored, found.plan, models, ExclusionIndex(manifest.exclude), executor)
    rows = with_copy_flags(scored.rows)
    provenance = make_provenance(
        manifest,
        found.plan,
        {role: model.record for role, model in models.items()},
        sets,
        run_record(scored, request.shard),
        rows,
    )
    generations = generations_of(found.takes, rows)
    return assemble(answers.added_to(Facts(evaluation.manifest_text, manifest, rows, (), provenance, generations)))
