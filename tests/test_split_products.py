"""On a GPU these run its kernels; on a CPU, the same code in Triton's interpreter."""

import json
import os
import subprocess
import sys
import sysconfig

import pytest
import torch
from torch import nn

from harness import api
from tests.conftest import keep_rows, program
from tests.support.bundles import assert_same_rows
from tests.support.paths import ROOT, SAMPLE
from tests.support.split import DEVICE, split_products_anywhere
from tests.support.tensor_cores import CARDS, truncating_as

layers = pytest.importorskip("harness.models.split.layers", reason="needs Triton", exc_type=ImportError)

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

NEAR_FP32 = 1e-5  # fp16 alone is off by about 3e-4.


def drawn(*shape, seed=0):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed)).to(DEVICE)


def worst_row(found, expected):
    return ((found - expected).norm(dim=-1) / expected.norm(dim=-1)).max().item()


@pytest.mark.parametrize("weights", ["exact in fp16", "any", "past fp16's range"])
@torch.inference_mode()
def test_a_linear_layer_is_exact_on_rows_of_any_size(weights):
    layer = nn.Linear(200, 24, device=DEVICE)
    layer.weight.copy_(drawn(24, 200, seed=1).half() if weights == "exact in fp16" else drawn(24, 200, seed=1))
    layer.weight *= 1e7 if weights == "past fp16's range" else 1
    sizes = torch.logspace(-20, 20, 41, device=DEVICE)[:, None]
    values = torch.cat([drawn(41, 200) * sizes, torch.zeros(1, 200, device=DEVICE)]).view(2, 21, 200)
    split = layers.SplitLinear(layer)
    assert split._parts == (2 if weights == "exact in fp16" else 3)
    assert (
        worst_row(split(values), nn.functional.linear(values.double(), layer.weight.double(), layer.bias.double()))
        < NEAR_FP32
    )
    layer.bias = None
    assert worst_row(layers.SplitLinear(layer)(values[0]), values[0].double() @ layer.weight.double().T) < NEAR_FP32


@pytest.mark.parametrize("frames", [1, 64, 203])
@pytest.mark.parametrize("sizes", [(1, 1, 1), (1e6, 1e-6, 1e9), (3, 3, 1e-9)])
def test_attention_is_exact_past_fp16s_range_and_beside_any_other_clip(frames, sizes):
    projected = drawn(2, frames, 3, 2, 64) * torch.tensor(sizes, device=DEVICE)[:, None, None]
    projected[1, :, 2] *= 1e5
    expected = nn.functional.scaled_dot_product_attention(*projected.double().permute(2, 0, 3, 1, 4))
    found = layers.attend(projected)
    assert worst_row(found, expected.transpose(1, 2).flatten(2)) < NEAR_FP32
    assert torch.equal(layers.attend(projected[:1])[0], found[0])


@pytest.mark.skipif(DEVICE != "cpu", reason="a card truncates by itself")
@pytest.mark.parametrize("card", CARDS)
def test_attention_over_whispers_1500_frames_does_not_drift_where_sums_are_truncated(card):
    from harness.models.split.kernels import KEYS_AT_ONCE, attention_kernel

    projected = drawn(1, 1500, 3, 1, 64)
    projected[:, :, 2] += 4  # Values of one sign, so that each truncation errs the same way.
    largest = projected.abs().amax(dim=(1, 4)).contiguous()
    found = torch.zeros(1, 1500, 64)
    with truncating_as(card):
        attention_kernel[1, 1, 1](projected, largest, found, 1500, 1, 64, 16, KEYS_AT_ONCE)  # The first 16 queries.
    expected = nn.functional.scaled_dot_product_attention(*projected.double().permute(2, 0, 3, 1, 4))
    assert worst_row(found[0, :16], expected[0, 0, :16]) < 1e-6


@pytest.mark.parametrize("gain", [1, 1e6])
@torch.inference_mode()
def test_attention_to_the_audio_is_exact_at_the_largest_output_of_the_norm(gain):
    norm = nn.LayerNorm(48, device=DEVICE)
    norm.weight *= gain
    audio, queries = (
        norm(torch.cat([drawn(2, 50, 48), torch.eye(48, device=DEVICE).expand(2, 48, 48)], 1)),
        drawn(2, 3, 48) / gain / 4,
    )
    split = layers.SplitAudio(norm)
    expected = (queries.double() @ audio.double().mT).softmax(-1) @ audio.double()
    assert worst_row(split.heard(queries, split.kept(audio)), expected) < NEAR_FP32


def test_the_kernels_compile_for_each_card():
    program("gcc")
    environment = {name: value for name, value in os.environ.items() if name != "TRITON_INTERPRET"}
    command = [sys.executable, "-m", "tests.support.compile_kernels"]
    printed = subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.PIPE).stdout
    cards = [json.loads(line) for line in printed.splitlines()]
    assert [(card["on_tensor_cores"], card["keeps_the_remainder"]) for card in cards] == [(True, True)] * 3
    assert max(card["shared_bytes"] for card in cards) < 163 * 1024  # The least of them, an A100's.


def wer_run(cli, data, *options):
    keep_rows(data, "plain")
    with split_products_anywhere():
        words = ["--models", "small", "--metrics", "wer", "--out", data / "b", "--force", *options]
        notes = cli("run", data / "paper.yaml", *words).err
    return notes, api.load(data / "b")


def test_a_run_gives_the_same_rows_and_names_its_arithmetic(cli, data, scored, fresh_home):
    notes, bundle = wer_run(cli, data)
    assert bundle.rows[0].transcript == scored.bundle.rows[0].transcript
    assert ("with split products" in notes, bundle.provenance.runs[0].precision) == (True, "split-fp16")
    assert wer_run(cli, data)[1].provenance.runs[0].precision == "split-fp16"  # From the cache.
    with split_products_anywhere():
        assert "split" not in cli("audit", data / "b", "--data", data).err
    notes, plain = wer_run(cli, data, "--precision", "fp32")
    assert ("split" in notes, plain.provenance.runs[0].precision, plain.provenance.runs[0].rows_from_cache) == (
        False,
        "fp32",
        0,
    )
    assert_same_rows(bundle.rows, plain.rows)
    assert bundle.results.fingerprint == plain.results.fingerprint


@pytest.fixture
def quick_attention(monkeypatch):
    """The kernel has its own tests, and takes most of the interpreter's time."""

    def attend(projected):
        return nn.functional.scaled_dot_product_attention(*projected.permute(2, 0, 3, 1, 4)).transpose(1, 2).flatten(2)

    monkeypatch.setattr(layers, "attend", attend)


def no_compiler(*arguments):
    raise RuntimeError("Failed to find C compiler.\nMore advice.")


def rounded_to_fp16(left, right):
    return (left.float() @ right.float()).view(torch.int32).bitwise_and(-(2**13)).view(torch.float32)


@pytest.mark.parametrize(
    ("product", "said"),
    [(no_compiler, "cannot run here (Failed to find C compiler.)."), (rounded_to_fp16, "differ from it by")],
)
def test_the_check_at_load_falls_back_to_plain_fp32_and_says_so(
    cli, data, scored, monkeypatch, quick_attention, product, said
):
    monkeypatch.setattr(layers, "fp32_product", product)
    notes, bundle = wer_run(cli, data, "--no-cache")
    assert f"in plain fp32: split products {said}" in notes
    assert bundle.provenance.runs[0].precision == "fp32"
    assert bundle.rows[0].transcript == scored.bundle.rows[0].transcript


def test_missing_python_headers_are_named_with_their_package(cli, data, monkeypatch, tmp_path):
    from triton.runtime.build import compile_module_from_src

    def compiling(*arguments):
        compile_module_from_src("#include <Python.h>", "headers_probe")

    program("gcc")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(layers, "fp32_product", compiling)
    monkeypatch.setattr(sysconfig, "get_paths", lambda *schemes, **options: {"include": str(tmp_path)})
    assert "Triton needs Python.h; install python3-dev" in wer_run(cli, data, "--no-cache")[0]


def test_the_long_form_recogniser_splits_too(quick_attention):
    options = {"protocol": "librispeech-edit", "language": "en", "models": "small", "metrics": "wer", "cache": False}
    with split_products_anywhere():
        bundle = api.score(SAMPLE / "meta.lst", SAMPLE / "generated", shard="1/10", **options)
    assert bundle.provenance.runs[0].precision == "split-fp16"
    assert_same_rows(
        bundle.rows,
        api.score(SAMPLE / "meta.lst", SAMPLE / "generated", shard="1/10", precision="fp32", **options).rows,
    )


def test_guarded_precision_is_refused_with_the_way_on(cli, data):
    assert (
        "drop the option" in cli("run", data / "paper.yaml", "--precision", "guarded", "--out", data / "b", code=2).err
    )
