"""Seeded models of the official sizes on a real GPU. Many other tests also use one where there is one."""

import pytest
import torch

from benchmarks import full_size
from benchmarks.clips import make_cases
from harness import api
from harness.installation import home
from harness.models.split.adapter import split_products_pay

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full-size")
    api.fetch_models(["whisper-tiny"])
    whisper = full_size.write_whisper(folder / "whisper", home() / "models" / "whisper-tiny", "cuda")
    make_cases(folder, 100, None, seed=0)
    return folder / "paper.yaml", [whisper, full_size.write_speaker(folder / "speaker.pth")]


def test_the_default_gives_the_rows_of_plain_fp32_in_24_gb(job, tmp_path):
    manifest, model = job
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    default = api.run(manifest, tmp_path / "b", model=model, cache=False)
    assert torch.cuda.max_memory_reserved() < 24e9
    assert default.provenance.runs[0].precision == (
        "split-fp16" if split_products_pay(torch.device("cuda")) else "fp32"
    )
    assert len({row.transcript for row in default.rows}) > 80
    assert api.audit(tmp_path / "b", manifest.parent, sample=None, model=model).outcome == "passed"
    plain = api.run(manifest, model=model, metrics="sim", precision="fp32")
    assert [row.scores["sim"] for row in default.rows] == pytest.approx([r.scores["sim"] for r in plain.rows], abs=1e-5)


def test_it_runs_in_12_gb(job):
    manifest, model = job
    torch.cuda.empty_cache()
    taken = torch.empty(max(0, torch.cuda.mem_get_info()[0] - 11 * 10**9), dtype=torch.uint8, device="cuda")
    assert api.run(manifest, model=model, cache=False).results.status == "complete"
    del taken
