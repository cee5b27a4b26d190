"""The same workers as actors on a Ray cluster. Clips travel with their tasks, so nodes need no shared disk."""

import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from harness.engine.pool import Pool, WorkerLost, passed_on
from harness.engine.tasks import ModelJob, Outputs, Placement, Task
from harness.engine.worker import Worker
from harness.errors import CheckFailed, HarnessError, OutOfReach, listing
from harness.installation import code_sha256, package_versions
from harness.models.causes import first_line
from harness.models.store.choices import provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import Progress

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_PYTHON_ERROR = re.compile(r"^[\w.]+(?:Error|Exception): .+", re.MULTILINE)
_ACTOR_DETAIL = re.compile(r"^\t.*", re.MULTILINE)
_MOST_CAUSE_CHARACTERS = 600


class _NodeWorker:
    """Runs on a node. Its methods return our own errors, which Ray would wrap in a traceback."""

    def __init__(self, placement: Placement, keep_loaded: bool) -> None:
        self._worker = Worker(placement, keep_loaded)
        self._verified: dict[ModelJob, ModelJob] = {}

    def start(self) -> None:
        """Answers once the cluster has found this worker a place."""

    def require_device(self, weights_bytes: int, software: Mapping[str, str]) -> HarnessError | None:
        try:
            _require_same(software)
            self._worker.require_device(weights_bytes)
        except HarnessError as error:
            return error
        return None

    def run(self, model_job: ModelJob, tasks: Sequence[Task], software: Mapping[str, str]) -> Outputs | HarnessError:
        try:
            if model_job not in self._verified:
                _require_same(software)
                self._verified[model_job] = _on_this_node(model_job)
            return self._worker.run_all(self._verified[model_job], tasks)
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


class _ActorHandle:
    """The driver's side of a `_NodeWorker`."""

    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def start(self) -> Future[None]:
        return passed_on(self._actor.start.remote().future(), _result_of)

    def require_device(self, weights_bytes: int) -> Future[None]:
        return passed_on(self._actor.require_device.remote(weights_bytes, _software()).future(), _result_of)

    def run(self, model_job: ModelJob, tasks: Sequence[Task]) -> Future[Outputs]:
        carried = [task.with_its_bytes() for task in tasks]
        return passed_on(self._actor.run.remote(model_job, carried, _software()).future(), _result_of)

    def stop(self) -> None:
        import ray

        ray.kill(self._actor)


def _result_of(answer: Future[Any]) -> Any:
    from ray.exceptions import RayError, RayTaskError

    try:
        result = answer.result()
    except RayTaskError as error:
        raise OutOfReach(f"The work failed on a Ray node: {_cause_of(error)}") from None
    except RayError as error:
        raise WorkerLost(_cause_of(error)) from None
    if isinstance(result, HarnessError):
        raise result
    return result


def _cause_of(error: Exception) -> str:
    """Ray's message is a page of IDs and tracebacks. The last Python error in it, if there is one, is the cause."""
    message = _COLOUR_CODE.sub("", str(error))
    python_errors = _PYTHON_ERROR.findall(message)
    cause = python_errors[-1] if python_errors else _ACTOR_DETAIL.sub("", message)
    advice = ". Install the same packages on every node." if cause.startswith("ModuleNotFoundError") else ""
    return " ".join(cause.split())[:_MOST_CAUSE_CHARACTERS] + advice


class _RayPool(Pool):
    def __init__(self, actors: Sequence[Any], progress: Progress, owns_connection: bool) -> None:
        super().__init__([_ActorHandle(actor) for actor in actors], progress)
        self._owns_connection = owns_connection

    def close(self) -> None:
        import ray

        super().close()
        if self._owns_connection:
            ray.shutdown()


def ray_pool(address: str, placement: Placement, keep_loaded: bool, progress: Progress) -> Pool:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ModuleNotFoundError:
        raise OutOfReach("--ray needs the `ray` extra. Install it with: pip install 'ray>=2.50'") from None
    owns_connection = not ray.is_initialized()
    if owns_connection:
        _connect(address)
    actor = ray.remote(_NodeWorker)
    actors = [
        actor.options(**resources).remote(Placement(device, placement.precision), keep_loaded)
        for device, resources in _places(placement.device)
    ]
    return _RayPool(actors, progress, owns_connection)


def _connect(address: str) -> None:
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError) as error:
        raise OutOfReach(f"No Ray cluster answers at {address} ({error}). Start one with `ray start --head`.") from None
    except (RuntimeError, ImportError, ray.exceptions.RayError) as error:
        ray.shutdown()  # It may be half connected.
        if "mismatch" in str(error):
            raise OutOfReach(
                f"The Ray cluster at {address} runs another version of Ray or Python. Use the same on both sides.\n"
                f"{str(error).strip()}"
            ) from None
        raise OutOfReach(f"Ray cannot connect to {address}: {first_line(error)}") from None


def _places(device: str) -> list[tuple[str, dict[str, Any]]]:
    """A device and Ray's options for each of the cluster's GPUs or, with none or with `--device cpu`, each node."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    total = ray.cluster_resources()
    gpus = 0 if device == "cpu" else int(total.get("GPU", 0))
    if gpus or device == "cuda":  # Asking for one that is not there yet makes a cluster scale up.
        return [("cuda", {"num_gpus": 1, "num_cpus": 0})] * max(gpus, 1)
    taken = total.get("CPU", 0) - ray.available_resources().get("CPU", 0)  # By other jobs, on nodes unknown.
    places = []
    for node in ray.nodes():
        if node["Alive"] and node["Resources"].get("CPU"):
            on_this_node = NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
            cpus = max(1, int(node["Resources"]["CPU"] - taken))
            places.append(("cpu", {"num_cpus": cpus, "scheduling_strategy": on_this_node}))
    return places or [("cpu", {"num_cpus": 1})]
