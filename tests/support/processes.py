import os
import signal
import subprocess
import sys
import time

COMMAND = [sys.executable, "-P", "-m", "harness"]


def start(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes, preexec_fn=_hear_interrupts)


def _hear_interrupts():
    """A shell's background jobs ignore SIGINT, and so would their children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def finish(*arguments, env=None, prefix=(), **options):
    command = [*prefix, *COMMAND, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def wait_until(condition, process, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def modules_loaded_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def without_network():
    """A command prefix: a network namespace that has nothing but loopback."""
    import pytest

    prefix = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    prefix += ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    try:
        subprocess.run([*prefix, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        if os.environ.get("CI"):
            raise
        pytest.skip("needs unshare, ip and the right to make a network namespace")
    return prefix
