"""A system behind a server that takes OpenAI's speech request, and a voice prompt as vllm-omni and sglang-omni do."""

import base64
import email.utils
import json
import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import SplitResult, quote, urlsplit, urlunsplit

import requests
import urllib3
from pydantic import JsonValue
from requests.adapters import HTTPAdapter

from harness.bundle.rules.tables import LANGUAGES
from harness.errors import BadInput, OutOfReach
from harness.generating.server_replies import TOKEN_LIMIT, ReplyBody, message_in
from harness.generating.synthesiser import (
    INPUTS,
    AttemptFailed,
    Failure,
    Options,
    Reply,
    SpeechRequest,
    Synthesiser,
    timed_out,
)

KEY_VARIABLE = "OPENAI_API_KEY"

_SPEECH_PATH = "/audio/speech"
_FIELD_OF_INPUT = {"seed": "seed", "prompt": "ref_audio", "source": "source_audio"}
_FIELDS_OF_A_ROW = ("input", "seed", "ref_audio", "ref_text", "source_audio", "source_text")
_MEDIA_TYPES = {".mp3": "audio/mpeg", ".flac": "audio/flac", ".ogg": "audio/ogg", ".opus": "audio/ogg"}
_SECONDS_FOR_A_SMALL_REQUEST = 15
_PIECE_BYTES = 2**20
_FAILURE_OF_STATUS = {
    401: Failure.NOT_ADMITTED,
    402: Failure.NOT_ADMITTED,
    403: Failure.NOT_ADMITTED,
    404: Failure.NOT_ADMITTED,
    405: Failure.NOT_ADMITTED,
    408: Failure.CONNECTION_FAILED,
    429: Failure.RATE_LIMITED,
    502: Failure.CONNECTION_FAILED,
    503: Failure.RATE_LIMITED,  # sglang-omni's answer when its queue is full.
    504: Failure.CONNECTION_FAILED,
}
_TRANSPORT_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError, OSError)


class Server(Synthesiser):
    def __init__(
        self, address: str, options: Options, stream: bool, sample_rate: int | None, concurrency: int, time_limit: float
    ) -> None:
        for field in _FIELDS_OF_A_ROW:
            if options.get(field) is not None:
                raise BadInput(f"--option {field}: it is set for each row. To leave it out, give {field}=null.")
        self.is_streamed = stream or options.get("stream") is True or options.get("stream_format") is not None
        self.receives = tuple(name for name in INPUTS if _FIELD_OF_INPUT[name] not in options)
        self._address = _base_address(address)
        self._options = options
        self._sample_rate = sample_rate
        self._time_limit = time_limit
        self._key = _key_from_environment()
        self._stream_format_that_works: str | None = None
        self._http = requests.Session()
        self._http.mount(f"{self._address.scheme}://", HTTPAdapter(pool_maxsize=concurrency))
        self._http.headers["Accept-Encoding"] = "identity"  # Compression would hold back the first audio.
        if self._key:
            self._http.auth = self._with_key

    def _with_key(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _url(self, path: str) -> str:
        return urlunsplit(self._address._replace(path=self._address.path + path))

    def model_name(self) -> str | None:
        """The one that is asked for, or the only one that the server has. This also finds out whether it is there."""
        try:
            listed = self._get("/models")
        except requests.ConnectionError as error:
            raise OutOfReach(
                f"{self._address.hostname} does not answer ({type(error).__name__}). "
                "Start the server, and check --server."
            ) from None
        if isinstance(model := self._options.get("model"), str):
            return model
        match listed:
            case {"data": [{"id": str(name)}]}:
                return name
        return None

    def _get(self, path: str) -> object:
        """None where the server does not offer this."""
        try:
            response = self._http.get(self._url(path), timeout=_SECONDS_FOR_A_SMALL_REQUEST, allow_redirects=False)
            return response.json() if response.status_code == 200 else None
        except (requests.JSONDecodeError, requests.ReadTimeout):
            return None

    def speak(self, request: SpeechRequest) -> Reply:
        """A stream is asked for as WAV, which tells its rate. sglang-omni refuses that, and tells the rate of PCM."""
        if not self.is_streamed or "response_format" in self._options:
            return self._post(request, "wav")
        if self._stream_format_that_works:
            return self._post(request, self._stream_format_that_works)
        response_format = "wav"
        try:
            reply = self._post(request, response_format)
        except AttemptFailed as failed:
            if failed.failure is not Failure.REFUSED:
                raise
            response_format = "pcm"
            reply = self._post(request, response_format)
        self._stream_format_that_works = response_format
        return reply

    def _fields(self, request: SpeechRequest, response_format: str) -> dict[str, JsonValue]:
        language = LANGUAGES[request.language].names[0].title() if request.language in LANGUAGES else request.language
        fields: dict[str, JsonValue] = {
            "input": request.text,
            "response_format": response_format,
            "language": language,
            "seed": request.seed,
        }
        if request.prompt:
            fields |= {"ref_audio": _data_url(request.prompt), "ref_text": request.prompt_text}
        if request.source:
            fields |= {"source_audio": _data_url(request.source), "source_text": request.source_text}
        if self.is_streamed:
            fields |= {"stream": True, "stream_format": "audio"}  # Alone, `stream` means events on some servers.
        fields |= self._options
        return {name: value for name, value in fields.items() if value is not None}

    def _post(self, request: SpeechRequest, response_format: str) -> Reply:
        fields = self._fields(request, response_format)
        payload = json.dumps(fields).encode()
        started = time.perf_counter()
        try:
            with self._http.post(
                self._url(_SPEECH_PATH),
                data=payload,
                headers={"Content-Type": "application/json"},
                stream=True,
                timeout=(_SECONDS_FOR_A_SMALL_REQUEST, self._time_limit),
                allow_redirects=False,  # The prompts and the key go only where the user said.
            ) as response:
                body = self._read(response, started)
            reply = body.reply(str(fields.get("response_format")), self.is_streamed, self._sample_rate)
        except _TRANSPORT_ERRORS as error:
            is_late = time.perf_counter() - started >= self._time_limit
            if is_late and not isinstance(error, requests.ConnectTimeout):
                raise timed_out(self._time_limit) from None
            raise AttemptFailed(Failure.CONNECTION_FAILED, f"the connection failed ({type(error).__name__})") from None
        except AttemptFailed as failed:
            if self._key:
                failed.detail = failed.detail.replace(self._key, KEY_VARIABLE)  # Some servers quote a wrong key.
            raise
        if body.finish_reason is None and self._was_cut_short(response.headers):
            return replace(reply, cut_short=True)
        return reply

    def _read(self, response: requests.Response, started: float) -> ReplyBody:
        """The time limit is on the whole reply, since a model that never stops keeps sending."""
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            with suppress(ValueError, RuntimeError, OSError):  # The reply has just ended.
                response.raw.shutdown()

        timer = threading.Timer(started + self._time_limit - time.perf_counter(), give_up)
        timer.daemon = True
        timer.start()
        try:
            if response.status_code != 200:
                raise _failure_of(response)
            body = ReplyBody(response.headers, started)
            while piece := response.raw.read1(_PIECE_BYTES, decode_content=True):
                body.add(piece)
        finally:
            timer.cancel()
        if is_late.is_set():
            raise timed_out(self._time_limit)
        return body

    def _was_cut_short(self, headers: Mapping[str, str]) -> bool:
        """After a stream of bytes, sglang-omni tells the finish reason only when it is asked."""
        if not ("X-Request-Id" in headers and "X-Sample-Rate" in headers):
            return False
        with suppress(*_TRANSPORT_ERRORS):
            outcome = self._get(f"{_SPEECH_PATH}/{quote(headers['X-Request-Id'], safe='')}")
            return isinstance(outcome, dict) and outcome.get("finish_reason") == TOKEN_LIMIT
        return False

    def stop(self) -> None:
        self._http.close()


def _base_address(written: str) -> SplitResult:
    try:
        address = urlsplit(written)
        is_valid = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
        requests.Request("POST", written).prepare()
    except ValueError:
        is_valid = False
    if not is_valid:
        raise BadInput("--server takes an address such as http://127.0.0.1:8000/v1.")
    path = address.path.rstrip("/")
    return address._replace(path=path.removesuffix(_SPEECH_PATH) if path else "/v1")


def _key_from_environment() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
    return key


def _data_url(path: str) -> str:
    media_type = _MEDIA_TYPES.get(Path(path).suffix.lower(), "audio/wav")
    return f"data:{media_type};base64,{base64.b64encode(Path(path).read_bytes()).decode()}"


def _failure_of(response: requests.Response) -> AttemptFailed:
    status = response.status_code
    if status in _FAILURE_OF_STATUS:
        failure = _FAILURE_OF_STATUS[status]
    elif 300 <= status < 400:
        failure = Failure.NOT_ADMITTED
    else:
        failure = Failure.REFUSED if 400 <= status < 500 else Failure.SYSTEM_ERROR
    message = message_in(response.raw.read(4096, decode_content=True))
    return AttemptFailed(failure, f"the server answered {status}: {message}", status, _wait_in(response.headers))


def _wait_in(headers: Mapping[str, str]) -> float | None:
    """Retry-After holds seconds or a date."""
    with suppress(KeyError, ValueError):
        return float(headers["Retry-After-Ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["Retry-After"])
    with suppress(KeyError, ValueError):
        return email.utils.parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time()
    return None
