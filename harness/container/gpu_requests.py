"""Passing GPUs into the container, so that it never falls back on the CPU in silence."""

import re
from typing import TYPE_CHECKING

from harness.errors import OutOfReach
from harness.models.gpus import chosen_gpus, gpu_is_offered

if TYPE_CHECKING:
    from docker import DockerClient
    from docker.types import DeviceRequest

_PODMAN_WITH_CDI = (5, 4)


def device_inside(device: str) -> str:
    """`auto` is settled out here, where the GPU can be seen even if the engine fails to pass it in."""
    if gpu_is_offered():
        return ",".join("cuda" if name == "auto" else name for name in device.split(","))
    return device


def gpu_requests(client: "DockerClient", device: str) -> list["DeviceRequest"]:
    from docker.types import DeviceRequest

    chosen = chosen_gpus()
    if "cuda" not in device or chosen == []:
        return []
    engines = {part["Name"]: part["Version"] for part in client.version().get("Components", [])}
    if "Podman Engine" not in engines:
        amount = {"count": -1} if chosen is None else {"device_ids": chosen}
        return [DeviceRequest(capabilities=[["gpu"]], **amount)]
    version = engines["Podman Engine"]
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _PODMAN_WITH_CDI:
        raise OutOfReach(
            f"Podman {version} drops a request for a GPU; it honours one from 5.4. "
            "Use a later Podman or Docker, run without --container, or use --device cpu."
        )
    return [DeviceRequest(driver="cdi", device_ids=[f"nvidia.com/gpu={name}" for name in chosen or ["all"]])]
