"""Runs a command on a two-node Ray cluster whose CPUs another job holds at first, and which then loses a node.

Before that, it runs the command from a driver with another version of Ray, and with workers that lack a package.
"""

import socket
import subprocess
import sys

from harness.installation import home
from tests.support.processes import start, wait_until


def run_after(preparation, *arguments):
    script = f"import ray; {preparation}; from harness.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (4, False), done.stderr
    print(done.stderr)


def hiding(package):
    folder = home() / "hidden"
    folder.mkdir()
    (folder / f"{package}.py").write_text(f"raise ModuleNotFoundError('No module named {package}')")
    return {"env_vars": {"PYTHONPATH": f"{folder}:{sys.path[0]}"}}


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    import ray
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 100 * 2**20, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        command = [*sys.argv[1:], "--ray", cluster.address]
        run_after("ray.__version__ = '2.0.0'", *command)
        run_after(f"ray.init({cluster.address!r}, runtime_env={hiding('rapidfuzz')}, log_to_driver=False)", *command)
        second = cluster.add_node(**node)
        ray.init(cluster.address)
        other_job = ray.util.placement_group([{"CPU": 1}] * 2)
        ray.get(other_job.ready())
        process = start(*command)
        print(next(line for line in process.stderr if "Waiting" in line))
        ray.util.remove_placement_group(other_job)
        wait_until(lambda: any(home().glob("cache/*/*.log")), process)
        cluster.remove_node(second, allow_graceful=False)
        print(process.stderr.read())
        process.wait()
    finally:
        ray.shutdown()
        cluster.shutdown()
    sys.exit(process.returncode)
