import functools
import io
import subprocess

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from harness.inputs.audio import decode
from harness.inputs.faults import Fault, Unscorable
from tests.conftest import program
from tests.support.paths import SAMPLE

SOURCE = SAMPLE / "generated" / "curly.wav"
SAMPLES, RATE = soundfile.read(SOURCE)
LOSSLESS = [("WAV", "PCM_16"), ("WAV", "PCM_24"), ("WAV", "PCM_32"), ("WAV", "FLOAT"), ("WAV", "DOUBLE")]
LOSSLESS += [("WAVEX", "PCM_24"), ("RF64", "PCM_16"), ("FLAC", "PCM_16"), ("FLAC", "PCM_24")]
LOSSY = [("MP3", None), ("OGG", "VORBIS"), ("OGG", "OPUS")]


def saved(form, subtype, samples=SAMPLES, rate=RATE):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format=form)
    return buffer.getvalue()


saved_once = functools.cache(saved)


def piped(*arguments):
    command = [program("ffmpeg"), "-loglevel", "error", "-i", SOURCE, *arguments, "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def fault_of(data):
    with pytest.raises(Unscorable) as raised:
        decode(data)
    return raised.value.reason


@pytest.mark.parametrize(("form", "subtype"), LOSSLESS)
def test_lossless_forms_give_the_same_samples(form, subtype):
    assert np.array_equal(decode(saved(form, subtype)).mono(), SAMPLES)


@pytest.mark.parametrize(("form", "subtype"), LOSSY)
def test_lossy_forms_read_whole_and_as_soundfile_reads_them(form, subtype):
    data = saved(form, subtype)
    assert len(decode(data).mono()) == len(SAMPLES)
    assert decode(data).mono() == pytest.approx(soundfile.read(io.BytesIO(data))[0], abs=1e-6)


@pytest.mark.parametrize(
    "arguments", [["-f", "wav"], ["-f", "flac"], ["-c:a", "pcm_s24le", "-f", "wav"], ["-rf64", "always", "-f", "wav"]]
)
def test_files_written_to_a_pipe_read_whole(arguments):
    assert np.array_equal(decode(piped(*arguments)).mono(), SAMPLES)


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0x7FFFFFFF, 10**9, 0x3FFFFFFF, 2_000_000_000])
def test_other_programs_marks_for_an_unknown_length(size):
    data = bytearray(saved("WAV", "PCM_16"))
    data[4:8], data[40:44] = (size + 36).to_bytes(4, "little"), size.to_bytes(4, "little")
    assert np.array_equal(decode(bytes(data)).mono(), SAMPLES)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-q:a", "0"],
        ["-q:a", "9"],
        ["-b:a", "64k"],
        ["-ar", "44100", "-b:a", "128k"],
        ["-ar", "44100", "-ac", "2", "-q:a", "2"],
    ],
)
def test_an_mp3_with_no_frame_count_reads_whole_unless_it_is_cut(arguments):
    data = piped(*arguments, "-f", "mp3")
    assert decode(data).seconds == pytest.approx(len(SAMPLES) / RATE + 0.06, abs=0.06)
    assert fault_of(data[:-20]) == "truncated"


@pytest.mark.parametrize(("form", "subtype"), LOSSLESS + LOSSY)
@given(share=st.floats(0, 1, exclude_max=True))
def test_a_file_cut_anywhere_is_never_whole(form, subtype, share):
    data = saved_once(form, subtype)
    assert fault_of(data[: int(share * (len(data) - 1))]) in ("truncated", "unreadable", "empty")


def test_a_piped_flac_cut_within_a_frame_is_truncated():
    assert fault_of(piped("-f", "flac")[:-500]) == "truncated"


@pytest.mark.parametrize(("form", "subtype"), [*LOSSY, ("WAV", "PCM_16"), ("FLAC", "PCM_16")])
def test_joined_files_are_read_whole(form, subtype):
    first, second = saved(form, subtype), saved(form, subtype, SAMPLES[:20_000])
    assert np.array_equal(decode(first + second).mono(), np.r_[decode(first).mono(), decode(second).mono()])


@pytest.mark.parametrize("options", [[], ["-write_xing", "0"], ["-id3v2_version", "0"], ["-write_id3v1", "1"]])
def test_joined_mp3s_with_any_tags_are_read_whole(options):
    data = piped("-metadata", "title=a", *options, "-f", "mp3")
    assert decode(data * 3).seconds == pytest.approx(3 * decode(data).seconds, abs=0.15)


@pytest.mark.parametrize("first", [("WAV", "PCM_16"), ("FLAC", "PCM_16"), *LOSSY])
@pytest.mark.parametrize("tail", [("WAV", "PCM_16"), ("OGG", "VORBIS"), ("MP3", None)])
def test_audio_after_a_stream_of_another_kind_or_rate_never_vanishes(first, tail):
    assert fault_of(saved(*first) + saved(*tail, rate=24_000)) in ("unread-tail", "truncated")


def test_samples_past_the_length_that_a_wav_declares_do_not_vanish():
    data = bytearray(saved("WAV", "PCM_16"))
    data[40:44] = (20_000).to_bytes(4, "little")
    assert fault_of(bytes(data)) == "unread-tail"


def test_notes_after_the_samples_are_passed_over():
    notes = b"LIST" + (400).to_bytes(4, "little") + b"x" * 400
    assert np.array_equal(decode(saved("WAV", "PCM_16") + notes).mono(), SAMPLES)


def test_faults_have_their_reasons():
    assert fault_of(b"") == fault_of(saved("WAV", "PCM_16", np.zeros(0))) == "empty"
    assert fault_of(b"<html>not audio</html>") == "unreadable"
    assert fault_of(saved("WAV", "PCM_16")[:5000]) == "truncated"
    assert fault_of(saved("WAV", "FLOAT", np.array([0, np.nan]))) == "non-finite"
    assert fault_of(saved("FLAC", "PCM_16", np.zeros(8000 * 1801, np.int16), 8000)) == "too-long"
    assert fault_of(saved("WAV", "PCM_16", rate=768_000)) == "unsupported-rate"
    assert fault_of(piped("-movflags", "frag_keyframe+empty_moov", "-f", "ipod")) == "unsupported-format"


@given(st.sampled_from(LOSSLESS + LOSSY), st.integers(0, 99), st.binary(min_size=1, max_size=4))
def test_a_damaged_header_is_read_or_refused(kind, position, damage):
    data = saved(*kind, SAMPLES[:4000])
    try:
        assert np.isfinite(decode(data[:position] + damage + data[position + len(damage) :]).samples).all()
    except Unscorable as fault:
        assert fault.kind is None and fault.reason in list(Fault)
