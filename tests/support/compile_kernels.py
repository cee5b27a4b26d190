"""Compiles the Triton kernels for the cards that use them, as a launch would, with no card. Run it as a script."""

import json
from unittest.mock import MagicMock, patch

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.build import compile_module_from_src

from harness.models.split import kernels

EMPTY_MODULE = """
#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "empty"};
PyMODINIT_FUNC PyInit_empty(void) { return PyModule_Create(&module); }
"""


def compiled_for(capability):
    driver, compiled, run = MagicMock(), [], triton.JITFunction.run
    driver.get_current_target.return_value = GPUTarget("cuda", capability, 32)
    driver.get_current_device.return_value = capability
    triton.runtime.driver.set_active(driver)

    def without_launch(kernel, *arguments, **options):
        compiled.append(run(kernel, *arguments, **options | {"warmup": True}))

    with patch.object(triton.JITFunction, "run", without_launch):
        kernels.attend(torch.zeros(1, 1500, 3, 20, 64))
        kernels.split_rows(torch.zeros(1, 5120), 3)
    return compiled


if __name__ == "__main__":
    compile_module_from_src(EMPTY_MODULE, "empty")  # Triton builds its launcher in the same way.
    for capability in (80, 90, 100):
        attention, split = compiled_for(capability)
        facts = {
            "shared_bytes": attention.metadata.shared,
            "on_tensor_cores": "mma" in attention.asm["ptx"],
            "keeps_the_remainder": all("cvt.f32.f16" in kernel.asm["ptx"] for kernel in (attention, split)),
        }
        print(json.dumps(facts))
