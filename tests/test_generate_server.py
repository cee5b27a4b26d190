"""`generate` against servers that answer as the open speech servers do, and that fail as they can."""

import base64
import io
import itertools
import json
import os
import threading
import time
from types import SimpleNamespace

import pytest
import soundfile

from harness import api
from harness.generating import attempts
from harness.generating.function_worker import wav_file
from harness.inputs.generated import audio_path, read_generation
from tests.support import piper_speech, tones
from tests.support.generating import outcomes, write_list
from tests.support.speech_server import STREAMED_HEADER, event, samples_for, serving, whole_wav

SAMPLES = tones.tone("any").tobytes()
WAV = wav_file(SAMPLES, tones.RATE)
TOLD = {"X-Sample-Rate": tones.RATE, "X-Channels": 1, "X-Bit-Depth": 16}
DELTA, DONE = "speech.audio.delta", "speech.audio.done"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(attempts, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def one_row(tmp_path, out):
    def generate(answer, **given):
        with serving(answer) as server:
            server.pages["/v1/audio/speech/r1"] = {"finish_reason": "length"}
            generated = api.generate(write_list(tmp_path, "One."), out, server=server.address, probe=False, **given)
        return generated.record.rows[0]

    return generate


def in_pieces(data, size=7):
    return [data[start : start + size] for start in range(0, len(data), size)]


def test_the_request_has_the_shape_that_the_servers_take(cli, data, out, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-secret-key")
    keys = set()

    def answer(reply, fields):
        keys.add(reply.headers["Authorization"])
        whole_wav(reply, fields)

    with serving(answer, model="/home/ada/models/tones-7b") as server:
        options = ["--option", "temperature=0.7", "--option", 'extra_params={"cfg": 2}']
        done = cli("generate", data / "paper.yaml", "--server", server.address, *options, "--out", out)
    record = read_generation(out)
    prompt = base64.b64encode((data / "prompts" / "lj.wav").read_bytes()).decode()
    assert server.requests[-10] == {
        "input": "The harbour master counted every boat before the storm arrived.",
        "response_format": "wav",
        "language": "English",
        "seed": record.rows[0].seed,
        "ref_audio": f"data:audio/wav;base64,{prompt}",
        "ref_text": "Copper roofs turn green after many years of rain.",
        "temperature": 0.7,
        "extra_params": {"cfg": 2},
    }
    assert keys == {"Bearer the-secret-key"}
    assert record.effects == {"seed": "effect", "prompt": "effect"}
    assert record.settings.system == "<folder>/tones-7b"
    assert "10 rows, concurrency 1, 4 warm-up" in done.out
    for private in ("the-secret-key", "127.0.0.1", "/ada", str(data)):
        assert private not in (out / "generation.jsonl").read_text()


def test_a_field_can_be_left_out_for_a_server_that_forbids_it(tmp_path, out):
    with serving() as server:
        options = {"seed": None, "language": None, "model": "m", "voice": "v"}
        generated = api.generate(write_list(tmp_path, "One."), out, server=server.address, options=options)
        with pytest.raises(api.BadInput, match="set for each row"):
            api.generate(write_list(tmp_path, "One."), out, server=server.address, options="seed=3")
    assert server.requests[-1] == {"input": "One.", "response_format": "wav", "model": "m", "voice": "v"}
    assert generated.record.effects == {"seed": "no-effect"}


def drops(*names):
    return lambda reply, fields: whole_wav(reply, {name: fields[name] for name in fields if name not in names})


def at_random(reads_the_prompt):
    def answer(reply, fields):
        if reads_the_prompt and not base64.b64decode(fields["ref_audio"].partition(",")[2]).startswith(b"RIFF"):
            reply.whole(b"cannot decode ref_audio", 400)
        else:
            reply.whole(wav_file(os.urandom(3200), tones.RATE))

    return answer


@pytest.mark.parametrize(
    ("answer", "seed", "prompt", "note"),
    [
        (drops("seed"), "no-effect", "effect", "The seed has no effect"),
        (drops("ref_audio"), "effect", "no-effect", "The voice prompt has no effect"),
        (at_random(True), "not-repeatable", "effect", "The same seed gave different audio"),
        (at_random(False), "not-repeatable", "no-effect", "The voice prompt has no effect"),
    ],
)
def test_a_dropped_field_is_found_and_the_run_goes_on(cli, data, out, answer, seed, prompt, note):
    with serving(answer) as server:
        assert note in cli("generate", data / "paper.yaml", "--server", server.address, "--out", out).err
    assert read_generation(out).effects == {"seed": seed, "prompt": prompt}


def sglang_omni(reply, fields):
    if fields["response_format"] != "pcm":
        reply.whole(b'{"error": {"message": "streams are pcm only"}}', 400)
    elif fields["stream_format"] == "sse":
        reply.stream([event(DELTA, SAMPLES[:999]), event(DELTA, SAMPLES[999:]), event(DONE)], TOLD)
    else:
        reply.stream(in_pieces(SAMPLES, 999), TOLD)


def vllm_omni_events(reply, fields):
    events = [event(DELTA, STREAMED_HEADER), event(DELTA, SAMPLES), event(DONE)]
    text = b": ping\n\n" + b"".join(b"event: speech\n" + each for each in events)
    reply.stream(in_pieces(text.replace(b"\n", b"\r\n"), 61))


def older_sglang_omni(reply, fields):
    chunk = {"object": "audio.speech.chunk", "audio": {"data": base64.b64encode(WAV).decode()}}
    reply.stream([f"data: {json.dumps(chunk)}\n\n".encode(), b"data: [DONE]\n\n"])


def flac(reply, fields):
    soundfile.write(encoded := io.BytesIO(), *soundfile.read(io.BytesIO(WAV), dtype="int16"), format="FLAC")
    reply.whole(encoded.getvalue())


STREAM = {"stream": True}
EVENTS = {"options": "stream_format=sse"}


@pytest.mark.parametrize(
    ("answer", "given"),
    [
        (lambda reply, _: reply.whole(WAV), {}),
        (lambda reply, _: reply.whole(STREAMED_HEADER + SAMPLES), {}),
        (lambda reply, _: reply.stream(in_pieces(STREAMED_HEADER, 3) + in_pieces(SAMPLES, 999)), STREAM),
        (lambda reply, _: reply.stream([wav_file(b"", tones.RATE), SAMPLES]), STREAM),
        (lambda reply, _: reply.stream([SAMPLES]), STREAM | {"sample_rate": tones.RATE}),
        (sglang_omni, STREAM),
        (sglang_omni, EVENTS),
        (vllm_omni_events, EVENTS),
        (older_sglang_omni, STREAM),
        (flac, {"options": "response_format=flac"}),
    ],
)
def test_every_form_of_reply_gives_the_same_samples(one_row, out, answer, given):
    row = one_row(answer, **given)
    samples, rate = soundfile.read(audio_path(out, row), dtype="int16")
    assert (samples.tobytes(), rate) == (SAMPLES, tones.RATE)
    assert answer is flac or audio_path(out, row).read_bytes() == WAV
    assert (row.attempts[-1].first_audio_seconds is not None) == read_generation(out).settings.streamed


def test_a_rate_is_never_guessed(one_row):
    with pytest.raises(api.BadInput, match="--sample-rate"):
        one_row(lambda reply, _: reply.stream([SAMPLES]), stream=True)


def test_a_header_is_not_the_first_audio(one_row):
    def pieces():
        for piece in (STREAMED_HEADER, SAMPLES, SAMPLES):
            yield piece
            time.sleep(0.15)

    attempt = one_row(lambda reply, _: reply.stream(pieces()), stream=True).attempts[-1]
    assert 0.15 <= attempt.first_audio_seconds < attempt.seconds - 0.05


def endless(reply, fields):
    reply.stream(time.sleep(0.02) or piece for piece in itertools.chain([STREAMED_HEADER], itertools.repeat(SAMPLES)))


def ending_in(last_event):
    return lambda reply, _: reply.stream([event(DELTA, SAMPLES), last_event], TOLD)


@pytest.mark.parametrize(
    ("answer", "given", "expected"),
    [
        (lambda reply, _: reply.whole(b"<html>Oh no.</html>"), {}, ["system-error"]),
        (lambda reply, _: reply.stream([b'{"error": "full"} '], TOLD), STREAM, ["system-error"]),
        (lambda reply, _: reply.whole(b""), {}, ["no-audio"]),
        (lambda reply, _: reply.stream([STREAMED_HEADER]), STREAM, ["no-audio"]),
        (lambda reply, _: reply.whole(WAV[:-100]), {}, ["unreadable-audio"]),
        (lambda reply, _: reply.whole(SAMPLES), {}, ["unreadable-audio"]),
        (lambda reply, _: reply.stream([SAMPLES[:-1]], TOLD), STREAM, ["unreadable-audio"]),
        (ending_in(event("speech.audio.error", error={"message": "x"}, partial_audio=True)), EVENTS, ["system-error"]),
        (ending_in(event("error", error={"message": "x"})), EVENTS, ["system-error"]),
        (ending_in(b"data: {broken\n\n"), EVENTS, ["unreadable-audio"]),
        (ending_in(event(DELTA, SAMPLES)), EVENTS, ["connection-failed"] * 4),
        (lambda reply, _: reply.stream([STREAMED_HEADER, SAMPLES], breaks=True), STREAM, ["connection-failed"] * 4),
        (lambda reply, _: reply.whole(b"too long", 400), {}, ["refused"]),
        (lambda reply, _: reply.whole(b"failed", 500), {}, ["system-error"]),
        (lambda reply, _: reply.whole(b"tomorrow", 429, {"Retry-After": 86_400}), {}, ["rate-limited"]),
        (lambda reply, _: time.sleep(1), {"timeout": 0.2}, ["timed-out"]),
        (endless, {"timeout": 0.2}, ["timed-out"]),
    ],
)
def test_a_reply_that_is_not_whole_audio_fails_its_row(one_row, out, answer, given, expected):
    row = one_row(answer, **given)
    assert ([attempt.outcome for attempt in row.attempts], row.audio) == (expected, None)
    assert not list(out.rglob("*.wav"))


@pytest.mark.parametrize(
    ("answer", "given"),
    [
        (lambda reply, _: reply.whole(WAV, headers={"X-Finish-Reason": "length"}), {}),
        (ending_in(event(DONE, finish_reason="length")), EVENTS),
        (lambda reply, _: reply.stream([SAMPLES], TOLD | {"X-Request-Id": "r1"}), STREAM),
    ],
)
def test_speech_cut_at_the_token_limit_is_kept_and_marked(one_row, answer, given):
    assert one_row(answer, **given).audio.cut_short


def test_rate_limits_and_broken_connections_are_retried_with_the_same_request(tmp_path, out):
    answers = iter(
        [
            lambda reply, _: reply.whole(b"slow down", 429, {"retry-after-ms": 150}),
            lambda reply, _: reply.whole(b"the queue is full", 503),
            lambda reply, _: reply.stream([WAV[:100]], breaks=True),
            whole_wav,
        ]
    )
    times = []
    with serving(lambda *given: times.append(time.monotonic()) or next(answers)(*given)) as server:
        generated = api.generate(write_list(tmp_path, "One."), out, server=server.address, probe=False)
    assert outcomes(out) == {"u0": ["rate-limited", "rate-limited", "connection-failed", "spoken"]}
    assert [attempt.status for attempt in generated.record.rows[0].attempts] == [429, 503, None, None]
    assert server.requests == [server.requests[0]] * 4
    assert times[1] - times[0] >= 0.15
    assert (out / "take-1" / "u0.wav").read_bytes()[44:] == samples_for(server.requests[0])


def test_a_wrong_key_or_address_stops_at_once(cli, data, out, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-secret-key")
    words = ["generate", data / "paper.yaml", "--out", out, "--server"]
    with serving(lambda reply, _: reply.whole(b"Wrong key: the-secret-key", 401)) as server:
        refusal = cli(*words, server.address, code=4).err
        assert "answered 404" in cli(*words, f"{server.address}/elsewhere", code=4).err
    assert "answered 401" in refusal
    assert "the-secret-key" not in refusal
    assert len(server.requests) == 1
    assert "does not answer" in cli(*words, server.address, code=4).err
    assert read_generation(out) is None


def test_a_server_that_goes_away_may_come_back_elsewhere_with_the_same_model(tmp_path, out):
    listed = write_list(tmp_path, *(f"Text {number}." for number in range(40)))
    count = itertools.count()
    with serving(
        lambda reply, fields: whole_wav(reply, fields) if next(count) < 9 else reply.whole(b"", 502)
    ) as server:
        first = api.generate(listed, out, server=server.address, concurrency=4, probe=False)
    assert (first.spoken, first.resumable) == (9, 31)
    assert len(first.failed) < 10
    with serving(model="another") as server, pytest.raises(api.BadInput, match="tones then, another now"):
        api.generate(listed, out, server=server.address)
    with serving() as server:
        assert api.generate(listed, out, server=server.address, probe=False).is_complete
    assert len(server.requests) == 31


def test_32_requests_are_in_flight(tmp_path, out):
    together = threading.Barrier(32, timeout=20)

    def answer(reply, fields):
        together.wait()
        whole_wav(reply, fields)

    with serving(answer) as server:
        listed = write_list(tmp_path, *["One."] * 96)
        assert api.generate(listed, out, server=server.address, concurrency=32, probe=False).is_complete
    assert len(server.requests) == 96


def test_piper_behind_a_server_is_found_to_ignore_seed_and_prompt(data, out):
    def answer(reply, fields):
        samples, rate = piper_speech.speak(SimpleNamespace(text=fields["input"], options={}))
        reply.whole(wav_file(samples.tobytes(), rate))

    (data / "meta.lst").write_text("u1|Copper.|prompts/lj.wav|Please return the keys.\n")
    with serving(answer) as server:
        generated = api.generate(data / "paper.yaml", out, server=server.address)
    assert generated.record.effects == {"seed": "not-repeatable", "prompt": "no-effect"}
    scored = api.score(data / "meta.lst", out / "take-1", language="en", models="small", metrics="wer")
    assert "keys" in scored.rows[0].transcript
