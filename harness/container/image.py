"""Builds and finds the image. It is named by its code and its models, so a stale one is never used."""

import io
import os
import shutil
import tarfile
import tempfile
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from harness.errors import OutOfReach, listing
from harness.files import SHIPPED, sha256_file, sha256_json
from harness.installation import code_files, code_sha256
from harness.models.store.hub_pins import PIN_FILE, stored_hub_pins
from harness.models.store.model_store import ModelStore, every_file, pin_named
from harness.progress import Progress

if TYPE_CHECKING:
    from docker import DockerClient

_RECIPE_FILES = ("Dockerfile", "requirements/runtime.txt", "requirements/pitch.txt")
# Engines give these to a build without an ARG, and keep them out of the image and its history.
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_API_TIMEOUT_SECONDS = 3600  # Taking in several gigabytes of weights is one request.


@contextmanager
def engine() -> Iterator["DockerClient"]:
    import docker
    import requests
    from docker.credentials.errors import StoreError

    try:
        client = docker.from_env(timeout=_API_TIMEOUT_SECONDS)
    except docker.errors.DockerException:
        where = os.environ.get("DOCKER_HOST") or "Docker's usual socket"
        raise OutOfReach(
            f"No container engine answers at {where}. Start Docker and check that `docker info` works for you, "
            "or point DOCKER_HOST at Podman's socket. Without --container, no engine is needed."
        ) from None
    try:
        yield client
    except (docker.errors.DockerException, StoreError, requests.RequestException) as error:
        raise OutOfReach(f"The container engine failed: {getattr(error, 'explanation', None) or error}") from None
    finally:
        client.close()


def _code_label() -> str:
    return sha256_json([code_sha256(), *(sha256_file(SHIPPED / name) for name in _RECIPE_FILES)])


def tag_for(models: Collection[str]) -> str:
    return f"speech-harness:{_code_label()[:12]}-{sha256_json(sorted(models))[:8]}"


def find_image(client: "DockerClient", models: Collection[str]) -> str | None:
    """The ID of a tagged image of this code that holds these models, and as few others as possible."""
    fitting = []
    for image in client.api.images(filters={"label": f"speech-harness.code={_code_label()}"}):
        held = set(filter(None, image["Labels"].get("speech-harness.models", "").split(",")))
        if held >= set(models) and any(tag.endswith(tag_for(held)) for tag in image.get("RepoTags") or ()):
            fitting.append((len(held), str(image["Id"])))
    return min(fitting)[1] if fitting else None


def build_image(models: Collection[str], base: str | None, force: bool, progress: Progress) -> str:
    """Returns the tag. An image that already has it is kept, unless `force`."""
    tag, store = tag_for(models), ModelStore(progress=progress)
    with engine() as client, tempfile.TemporaryFile() as context:
        if client.api.images(name=tag) and not force:
            return tag
        _write_context(context, _store_files(models, store))
        arguments = {
            "BASE": base,
            "PIP_INDEX_URL": os.environ.get("PIP_INDEX_URL"),
            "CODE_SHA256": _code_label(),
            "MODELS": ",".join(sorted(models)),
            **{name: os.environ.get(name) for name in _PROXY_VARIABLES},
        }
        progress.note(f"Building {tag}. The first build installs the locked packages and takes several minutes.")
        _require_credential_helpers()
        events = client.api.build(
            fileobj=context,
            custom_context=True,
            tag=tag,
            buildargs={name: value for name, value in arguments.items() if value},
            network_mode="host",
            rm=True,
            forcerm=True,
            decode=True,
        )
        latest: deque[str] = deque(maxlen=15)
        for event in events:
            for line in filter(None, map(str.strip, event.get("stream", "").splitlines())):
                latest.append(line)
                if "step " in line[:12].lower():
                    progress.note(line[:100])
            if "error" in event:
                raise OutOfReach(
                    f"The image did not build:{listing([*latest, event['error'].strip()])}\n"
                    "Check the network and the free disk space. --base names another base image."
                )
    return tag


def _store_files(models: Collection[str], store: ModelStore) -> dict[str, Path]:
    """Fetched and verified, by their path in the build's context."""
    hub_pins = stored_hub_pins()
    pins = [hub_pins.get(name) or pin_named(name) for name in sorted(models)]
    paths = list(store.provide(every_file(pins)))
    paths += [store.path_of(pin, PIN_FILE) for pin in pins if pin.name in hub_pins]
    return {f"store/models/{path.relative_to(store.root).as_posix()}": path for path in paths}


def _require_credential_helpers() -> None:
    """A build asks each helper that Docker's config.json names for its credentials."""
    from docker.auth import load_config

    config = load_config()
    for helper in filter(None, [config.creds_store, *config.cred_helpers.values()]):
        if not shutil.which(f"docker-credential-{helper}"):
            raise OutOfReach(
                f"Docker's config.json names the helper docker-credential-{helper}, which is not installed. Install "
                "it, take it out of `credsStore` or `credHelpers` there, or set DOCKER_CONFIG to a folder with another."
            )


def _write_context(stream: IO[bytes], weights: Mapping[str, Path]) -> None:
    files = {
        **{name: SHIPPED / name for name in _RECIPE_FILES},
        **{f"code/{name}": path for name, path in code_files().items()},
        **{f"code/LICENSES/{path.name}": path for path in SHIPPED.glob("LICENSES/*")},
        **weights,
    }
    if certificates := os.environ.get("SSL_CERT_FILE"):
        files["certificates.pem"] = Path(certificates)
    folders = {"store"} | {parent.as_posix() for name in files for parent in Path(name).parents if parent.name}
    # Modes are set here, so that any user can read the files whatever the builder's umask.
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name in sorted(folders):
            folder = tarfile.TarInfo(name)
            folder.type, folder.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(folder)
        for name in sorted({*files, "certificates.pem"}):
            member = tarfile.TarInfo(name)
            member.size = files[name].stat().st_size if name in files else 0
            with files[name].open("rb") if name in files else io.BytesIO() as source:
                archive.addfile(member, source)
    stream.seek(0)
