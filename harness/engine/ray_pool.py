"""The same workers as actors on a Ray cluster. Clips travel with their tasks, so nodes need no shared disk."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

from harness.engine.pool import Pool, Submit, run_all
from harness.engine.tasks import ModelJob, Outputs, Placement, Task
from harness.engine.worker import Worker
from harness.errors import CheckFailed, HarnessError, OutOfReach, listing
from harness.installation import code_sha256, package_versions
from harness.models.store.choices import provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import Progress


class _NodeWorker:
    def __init__(self, placement: Placement) -> None:
        self._worker = Worker(placement)
        self._verified: dict[ModelJob, ModelJob] = {}

    def start(self) -> None:
        """Answers once the cluster has found this worker a place."""

    def run(self, model_job: ModelJob, tasks: Sequence[Task], software: Mapping[str, str]) -> Outputs | HarnessError:
        """Returns our own errors, which Ray would wrap in a traceback."""
        try:
            if model_job not in self._verified:
                _require_same(software)
                self._verified[model_job] = _on_this_node(model_job)
            return run_all(self._worker, self._verified[model_job], tasks)
        except HarnessError as error:
            return error


def _software() -> dict[str, str]:
    return {**package_versions(), "speech-harness code": code_sha256()}


def _require_same(driver: Mapping[str, str]) -> None:
    """The provenance lists the driver's versions, so they must be the nodes' too."""
    node = _software()
    if lines := [
        f"{name}: {node[name]}, not {driver[name]}" for name in driver if node.get(name, driver[name]) != driver[name]
    ]:
        raise CheckFailed(f"A Ray node has other software. Install the same on every node:{listing(lines)}")


def _on_this_node(model_job: ModelJob) -> ModelJob:
    if model_job.model is None:
        return model_job
    model = provide_models({"": model_job.model.choice}, ModelStore())[""]
    if model.record != model_job.model.record:
        raise CheckFailed(f"{model_job.model.choice.path} differs on a Ray node. Copy the same files to every node.")
    return replace(model_job, model=model)


def ray_pool(address: str, placement: Placement, progress: Progress) -> Pool:
    """An actor for each of the cluster's GPUs or, with none or with `--device cpu`, for each node."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
    except ModuleNotFoundError:
        raise OutOfReach("--ray needs the `ray` extra. Install it with: pip install 'ray>=2.50'") from None
    already_connected = ray.is_initialized()
    try:
        if not already_connected:
            ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError) as error:
        raise OutOfReach(f"No Ray cluster answers at {address} ({error}). Start one with `ray start --head`.") from None
    actor, total = ray.remote(_NodeWorker), ray.cluster_resources()
    on_gpu, on_cpu = Placement("cuda", placement.precision), Placement("cpu", placement.precision)
    gpus = 0 if placement.device == "cpu" else int(total.get("GPU", 0))
    if gpus or placement.device == "cuda":  # Asking for one that is not there yet makes a cluster scale up.
        actors = [actor.options(num_gpus=1, num_cpus=0).remote(on_gpu) for _ in range(max(gpus, 1))]
    else:
        taken = total.get("CPU", 0) - ray.available_resources().get("CPU", 0)  # By other jobs, on nodes unknown.
        actors = []
        for node in ray.nodes():
            if node["Alive"] and node["Resources"].get("CPU"):
                place = NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
                cpus = max(1, int(node["Resources"]["CPU"] - taken))
                actors.append(actor.options(num_cpus=cpus, scheduling_strategy=place).remote(on_cpu))
        actors = actors or [actor.options(num_cpus=1).remote(on_cpu)]

    def close() -> None:
        for started in actors:
            ray.kill(started)
        if not already_connected:
            ray.shutdown()

    lost_errors = (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError)
    joining: dict[Future[Any], Submit] = {each.start.remote().future(): partial(_submit, each) for each in actors}
    return Pool([], lost_errors, close, progress, joining)


def _submit(actor: Any, model_job: ModelJob, tasks: Sequence[Task]) -> Future[Outputs]:
    carried = [replace(task, file=replace(task.file, location=task.file.read())) for task in tasks]
    answer: Future[Outputs] = Future()

    def settle(remote: Future[Outputs | HarnessError]) -> None:
        result = remote.exception() or remote.result()
        if isinstance(result, BaseException):
            answer.set_exception(result)
        else:
            answer.set_result(result)

    actor.run.remote(model_job, carried, _software()).future().add_done_callback(settle)
    return answer
