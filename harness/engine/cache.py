"""Model outputs on disk. Each run appends to a file of its own, so no lock is needed, on a network disk either."""

import base64
import json
import secrets
import zlib
from collections import OrderedDict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from harness.engine.tasks import ModelJob, Outputs, Placement
from harness.files import sha256_json
from harness.inputs.faults import Fault
from harness.installation import code_sha256, home, package_versions
from harness.metrics.outputs import Output

_MOST_RECENT_EMBEDDINGS = 20_000  # About 30 MB.


class Cache:
    def __init__(self, placement: Placement) -> None:
        # Any change of code or of an installed package starts afresh; guessing which ones matter is not safe.
        self._environment = [code_sha256(), package_versions(), placement.device.partition(":")[0], placement.precision]
        self._own_name = f"{secrets.token_hex(8)}.log"

    def _folder(self, model_job: ModelJob) -> Path:
        identity = sha256_json([self._environment, model_job.job, model_job.weights])
        return home() / "cache" / f"{model_job.job}-{identity[:32]}"

    def is_older_than_any(self, paths: Iterable[Path]) -> bool:
        """A hint that some output is not here, before any file is hashed."""
        written = max((log.stat().st_mtime for log in (home() / "cache").glob("*/*.log")), default=0)
        return any(path.exists() and path.stat().st_mtime > written for path in paths)

    def read(self, model_job: ModelJob, keys: Collection[str]) -> Outputs:
        """A line that was cut short or damaged fails its checksum and is computed again."""
        if not model_job.may_be_cached:
            return {}
        folder = self._folder(model_job)
        found: Outputs = {}
        for path in sorted(folder.glob("*.log")):
            with path.open("rb") as lines:
                for line in lines:
                    checksum, _, entry = line.rstrip(b"\n").partition(b"\t")
                    key, _, output = entry.decode(errors="replace").partition("\t")
                    if key in keys and checksum == _checksum(folder, entry):
                        found[key] = json.loads(output, object_hook=_unpack)
        return found

    def write(self, model_job: ModelJob, outputs: Outputs) -> None:
        if not model_job.may_be_cached:
            return
        folder = self._folder(model_job)
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / self._own_name).open("ab") as lines:
            for key, output in outputs.items():
                if output.get("fault") != Fault.OUT_OF_MEMORY and "error" not in output:  # Those may pass.
                    entry = f"{key}\t{json.dumps(output, default=_pack)}".encode()
                    lines.write(b"%s\t%s\n" % (_checksum(folder, entry), entry))


class RecentEmbeddings:
    """Kept in memory while the models stay loaded, since the same prompts come back in call after call."""

    def __init__(self) -> None:
        self._outputs: OrderedDict[tuple[ModelJob, str], Output] = OrderedDict()

    def read(self, model_job: ModelJob, keys: Collection[str]) -> Outputs:
        return {key: self._outputs[model_job, key] for key in keys if (model_job, key) in self._outputs}

    def write(self, model_job: ModelJob, outputs: Outputs) -> None:
        for key, output in outputs.items():
            if "embedding" in output:
                self._outputs[model_job, key] = output
                self._outputs.move_to_end((model_job, key))
        while len(self._outputs) > _MOST_RECENT_EMBEDDINGS:
            self._outputs.popitem(last=False)


def _checksum(folder: Path, entry: bytes) -> bytes:
    return b"%08x" % zlib.crc32(folder.name.encode() + entry)


def _pack(array: Any) -> dict[str, str]:
    return {"float32": base64.b64encode(array.astype("<f4").tobytes()).decode()}


def _unpack(fields: dict[str, Any]) -> Any:
    return np.frombuffer(base64.b64decode(fields["float32"]), "<f4") if "float32" in fields else fields
