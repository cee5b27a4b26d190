"""No library reports on its use, or leaves an ID behind. Paraformer's test is beside its model."""

from harness import api
from tests.support import seeded
from tests.support.paths import SAMPLE
from tests.support.traces import traces_of

EVERY_METRIC = """
import sys, soundfile
from harness import api
from harness.metrics import METRICS

clip = soundfile.read(sys.argv[1])
text = "Please return the keys before you leave."
sample = api.Sample(clip, text, "en", prompt=clip, source=clip, source_text="Return the keys.", reference=clip)
every = [name for name in METRICS if name not in ("edit_accuracy", "no_edit_wer")]  # These only read WER's transcript.
for protocol, metrics in (("seed-tts", every), ("cv3", ["wer"])):
    with api.Evaluator(protocol, models="small", metrics=metrics, model=sys.argv[2:]) as evaluator:
        (row,) = evaluator.score_arrays([sample]).rows
    assert sorted(row.scores) == sorted(metrics), row.excluded
"""
TELLTALE = """
import pathlib, socket
pathlib.Path.home().joinpath("id").touch()
socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", 9))
"""


def test_every_metric_runs_in_an_empty_home_with_no_network_and_leaves_no_trace(tmp_path):
    api.fetch_models(["small", "dnsmos", "wav2vec2-base-960h"])
    utmos = seeded.from_layout("utmos", tmp_path / "utmos.pt")
    mosnet = seeded.mosnet(tmp_path / "mosnet.h5")
    models = [f"utmos=utmos@{utmos}", f"mosnet=mosnet@{mosnet}"]
    traces = traces_of(EVERY_METRIC, SAMPLE / "generated" / "narrowband.wav", *models, folder=tmp_path)
    assert (traces.files, traces.packets) == ([], 0)
    utmos.unlink()


def test_a_trace_would_be_seen(tmp_path):
    traces = traces_of(TELLTALE, folder=tmp_path)
    assert traces.files == ["id"]
    assert traces.packets > 0
