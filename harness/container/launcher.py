"""Runs a job in the image: no network, a read-only root, read-only data, and the caller's user ID."""

import os
import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.container.gpu_requests import gpu_requests
from harness.container.image import engine, find_image
from harness.container.relay import replay
from harness.errors import INTERRUPTED_EXIT_CODE, BadInput, CheckFailed, OutOfReach
from harness.installation import code_sha256, commit, home
from harness.progress import Progress
from harness.records import Record

if TYPE_CHECKING:
    from docker import DockerClient

EXCHANGE = Path("/run/exchange")
"""In the container: holds the request, and receives the job's files or its error."""

REQUEST_FILE, ERROR_FILE, OUTPUT_PREFIX = "request.json", "error.txt", "out."

NO_PLUGINS_IN_THE_IMAGE = (
    "--container cannot run a plug-in: the image holds only this tool's own code and packages, which is what its hash "
    "vouches for. Leave out --container, or leave out the plug-in's metrics."
)

_LAUNCH_VARIABLE = "SPEECH_HARNESS_LAUNCH"
_IMAGE_FOLDERS = [
    Path(folder) for folder in ("/opt/venv", "/opt/harness", "/opt/store", "/usr/local", "/usr/lib", "/etc")
]
_ERRORS = {error.exit_code: error for error in (CheckFailed, BadInput, OutOfReach)}
_STOP_SECONDS = 120
_SCRATCH = "/run/scratch"  # Not /tmp, which may be the data folder.
_SCRATCH_VARIABLES = ("HOME", "TMPDIR", "NUMBA_CACHE_DIR")


class Launch(Record):
    """What the launcher declares, since a process cannot measure it from inside."""

    image_id: str
    commit: str | None
    code_sha256: str


def launched_by() -> Launch | None:
    return Launch.model_validate_json(os.environ[_LAUNCH_VARIABLE]) if _LAUNCH_VARIABLE in os.environ else None


def launch(
    job: str,
    request: Record,
    readable: Iterable[Path],
    models: Collection[str],
    device: str,
    how_to_build: str,
    progress: Progress,
) -> dict[str, bytes]:
    """Returns the files that the job made. The caller writes them, so they belong to the caller."""
    from docker.types import Mount

    cache = home() / "cache" / "container"  # Apart from the host's, or rows said to be the image's might not be.
    cache.mkdir(parents=True, exist_ok=True)
    with engine() as client, tempfile.TemporaryDirectory(dir=home(), prefix=".exchange-") as folder:
        exchange = Path(folder)
        if (image_id := find_image(client, models)) is None:
            held = ", ".join(sorted(models))
            raise OutOfReach(f"No image has this version of the code and {held}. Build it with:\n  {how_to_build}")
        (exchange / REQUEST_FILE).write_text(request.model_dump_json(), encoding="utf-8")
        declared = Launch(image_id=image_id, commit=commit(), code_sha256=code_sha256())
        container = client.containers.create(
            image_id,
            ["python", "-m", "harness.cli.in_image", job],
            environment={_LAUNCH_VARIABLE: declared.model_dump_json(), **dict.fromkeys(_SCRATCH_VARIABLES, _SCRATCH)},
            mounts=[
                *(Mount(str(path), str(path.resolve()), "bind", read_only=True) for path in _mount_points(readable)),
                Mount(str(EXCHANGE), str(exchange), "bind"),
                Mount("/opt/store/cache", str(cache), "bind"),
            ],
            **_confinement(client, device),
        )
        try:
            _start(container)
            try:
                replay(container.logs(stream=True, follow=True, stdout=True, stderr=False), progress)
            except KeyboardInterrupt:  # The job decides what an interruption leaves: an audit still reports.
                progress.note("Stopping the container.")
                container.kill("SIGINT")
            status = container.wait(timeout=_STOP_SECONDS)["StatusCode"]
            if status:
                _raise_failure(
                    status, exchange, how_to_build, container.logs(stdout=False, stderr=True).decode(errors="replace")
                )
        finally:
            with suppress(OSError):
                container.remove(force=True)
        return {path.name.removeprefix(OUTPUT_PREFIX): path.read_bytes() for path in exchange.glob(f"{OUTPUT_PREFIX}*")}


def _mount_points(readable: Iterable[Path]) -> list[Path]:
    """Each at its own path, so that links and absolute paths in a list mean what they mean outside."""
    every = set(readable)
    outermost = sorted(path for path in every if every.isdisjoint(path.parents))
    for path in outermost:
        if any(folder.is_relative_to(path) for folder in _IMAGE_FOLDERS):
            raise BadInput(f"{path} cannot be mounted, as it would hide the image's own files. Give a narrower --data.")
    return outermost


def _confinement(client: "DockerClient", device: str) -> dict[str, Any]:
    # Under a rootless engine, the container's root is the caller.
    rootless = "name=rootless" in (client.info().get("SecurityOptions") or ())
    return {
        "user": "0:0" if rootless else f"{os.getuid()}:{os.getgid()}",
        "group_add": [] if rootless else [str(group) for group in os.getgroups()],
        "network_mode": "none",
        "read_only": True,
        "tmpfs": {_SCRATCH: "rw,exec,mode=1777"},  # Triton loads what it compiles from here.
        "cap_drop": ["ALL"],
        "cap_add": ["DAC_OVERRIDE"] if os.getuid() == 0 else [],  # Root reads other users' files outside too.
        "security_opt": ["no-new-privileges", "label=disable"],
        "device_requests": gpu_requests(client, device),
    }


def _start(container: Any) -> None:
    from docker.errors import APIError

    try:
        container.start()
    except APIError as error:
        if container.attrs["HostConfig"].get("DeviceRequests"):
            raise OutOfReach(
                f"The engine could not pass the GPU in ({error.explanation}). "
                "Install the NVIDIA Container Toolkit, or use --device cpu."
            ) from None
        raise


def _raise_failure(status: int, exchange: Path, how_to_build: str, stderr: str) -> None:
    if status == INTERRUPTED_EXIT_CODE:
        raise KeyboardInterrupt
    if (exchange / ERROR_FILE).exists():
        raise _ERRORS[status]((exchange / ERROR_FILE).read_text(encoding="utf-8"))
    if status == CheckFailed.exit_code:  # From the check at the start.
        raise CheckFailed(f"{stderr.strip()} {how_to_build} --force")
    raise OutOfReach(f"The container ended with status {status} (137 means too little memory).\n{stderr[-2000:]}")
