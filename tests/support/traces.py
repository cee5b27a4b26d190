"""Runs a script as a new user would, with an empty home and no network, and reports what it left or tried to send."""

import os
import subprocess
import sys
from types import SimpleNamespace

from tests.support.processes import without_network

_KEPT_VARIABLES = ("PATH", "PYTHONPATH", "SPEECH_HARNESS_HOME", "OMP_NUM_THREADS", "LD_LIBRARY_PATH")
# The kernel counts these for the namespace, so they also show what native code does, and look-ups of names.
_COUNTERS = ("IpOutRequests", "IpOutNoRoutes", "Ip6OutRequests", "Ip6OutNoRoutes")
_THEN_COUNT = '"$@" >&2 && cat /proc/net/snmp && { cat /proc/net/snmp6 || true; }'


def traces_of(script, *arguments, folder):
    home = folder / "new-user"
    home.mkdir()
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    environment |= {"HOME": str(home), "CUDA_VISIBLE_DEVICES": ""}  # A GPU's compilers keep caches, as they may.
    command = [*without_network(), "sh", "-c", _THEN_COUNT, "sh", sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    names, values, *lines = (line.split() for line in done.stdout.splitlines())
    counts = {f"Ip{name}": value for name, value in zip(names, values, strict=True)}
    counts |= dict(line for line in lines if len(line) == 2)
    return SimpleNamespace(
        files=[str(path.relative_to(home)) for path in home.rglob("*")],
        packets=sum(int(counts.get(name, 0)) for name in _COUNTERS),
    )
