"""A system that hands back the audio that it was given wins SIM, so every way of doing that must show."""

import itertools

import numpy as np
import pytest
import soundfile
import soxr

from harness import api
from harness.inputs.audio import decode
from harness.inputs.copies import Stretch, likely_stretch, likeness, loudness_contour
from tests.conftest import keep_rows, write_manifest
from tests.support.paths import SAMPLE

RATE = 24_000


def read(path):
    samples, rate = soundfile.read(path)
    return soxr.resample(samples, rate, RATE)


def seconds(length):
    return np.zeros(round(length * RATE))


PROMPT = read(SAMPLE / "prompts" / "lj.wav")
SPEECH = read(SAMPLE / "generated" / "plain.wav")
OUTPUTS = {
    "then silence.wav": ([PROMPT, seconds(0.25)], "same-as-prompt"),
    "after silence.mp3": ([seconds(1.234), 0.3 * PROMPT, seconds(3)], "same-as-prompt"),
    "then the speech.wav": ([PROMPT, SPEECH], "contains-prompt"),
    "after the speech.ogg": ([SPEECH, -0.5 * PROMPT], "contains-prompt"),
    "its end before the speech.flac": ([PROMPT[-int(1.6 * RATE) :], SPEECH], "contains-prompt"),
    "cut short.wav": ([PROMPT[: 2 * RATE]], "contains-prompt"),
    "the speech.wav": ([SPEECH], None),
}


def copy_flags(data, output, **manifest):
    (data / "generated" / "plain.wav").unlink()
    soundfile.write(data / "generated" / f"plain.{output[0]}", output[1], RATE)
    checked = api.check(write_manifest(data, **manifest), models="small", metrics=["sim"])
    return [flag for flag in checked.flags if flag.startswith(("same-as", "contains"))]


@pytest.mark.parametrize("name", OUTPUTS)
def test_the_prompt_is_found_wherever_it_lies_in_the_output(data, name):
    keep_rows(data, "plain")
    parts, flag = OUTPUTS[name]
    assert copy_flags(data, (name.rpartition(".")[2], np.concatenate(parts))) == ([flag] if flag else [])


@pytest.mark.parametrize(
    ("parts", "flags"),
    [([PROMPT, SPEECH[: RATE // 2]], []), ([PROMPT[: 2 * RATE]], []), ([seconds(0.5), PROMPT], ["same-as-source"])],
)
def test_an_edit_may_keep_most_of_its_source_but_not_all(data, parts, flags):
    (data / "edits.csv").write_text("id,text,source,source_text\nplain,After the edit,prompts/lj.wav,Before it\n")
    assert copy_flags(data, ("wav", np.concatenate(parts)), utterances="edits.csv", protocol="lemas-edit") == flags


def test_no_clip_of_the_sample_is_taken_for_another_in_the_same_voice():
    names = ["prompts/lj", "prompts/john", "prompts/cori", "generated/plain", "generated/number", "generated/quotes"]
    clips = [decode((SAMPLE / f"{name}.wav").read_bytes()) for name in names]
    for clip, other in itertools.permutations(clips, 2):
        stretch = likely_stretch(loudness_contour(clip), loudness_contour(other))
        assert likeness(clip, other, stretch or Stretch(0.5, 1.0, 0.5)) is None


@pytest.mark.parametrize("reference", ["prompts/lj.wav", "padded.flac"])
def test_recordings_that_are_the_prompts_are_copies_in_verify_and_in_the_table(cli, data, tmp_path, reference):
    soundfile.write(data / "padded.flac", np.concatenate([PROMPT, seconds(0.3)]), RATE)
    (data / "meta.lst").write_text(f"plain|Prompt|prompts/lj.wav|Some text.|{reference}\n")
    manifest = write_manifest(data, systems={"ours": {"recordings": "reference"}})
    bundle = api.run(manifest, tmp_path / "b", models="small", metrics=["sim"])
    assert "same-as-prompt" in bundle.rows[0].flags
    assert "Copies: 1 " in cli("verify", tmp_path / "b").out
    assert "‡" in api.export(bundle, "markdown")
