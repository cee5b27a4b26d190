"""A speech server on loopback, which answers each request as a function says."""

import base64
import json
import struct
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.generating.function_worker import wav_file
from tests.support import tones

STREAMED_HEADER = b"RIFF\xff\xff\xff\xff" + wav_file(b"", tones.RATE)[8:40] + struct.pack("<I", 0xFFFFFFFF)


def samples_for(fields):
    return tones.tone(fields["input"], fields.get("seed"), fields.get("ref_audio")).tobytes()


def whole_wav(reply, fields):
    reply.whole(wav_file(samples_for(fields), tones.RATE))


def event(kind, audio=None, **fields):
    if audio is not None:
        fields["audio"] = base64.b64encode(audio).decode()
    return f"data: {json.dumps({'type': kind, **fields})}\n\n".encode()


class Reply(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        found = self.server.pages.get(self.path)
        self.whole(json.dumps(found).encode(), 200 if found else 404)

    def do_POST(self):
        fields = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/audio/speech":
            return self.whole(b"Not found", 404)
        self.server.requests.append(fields)
        with suppress(ConnectionError):
            self.server.answer(self, fields)
        return None

    def whole(self, body, status=200, headers=None):
        self._begin(status, {"Content-Length": len(body)} | (headers or {}))
        self.wfile.write(body)

    def stream(self, pieces, headers=None, breaks=False):
        self._begin(200, {"Transfer-Encoding": "chunked"} | (headers or {}))
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        if breaks:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | headers).items():  # Real servers mislabel audio too.
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


@contextmanager
def serving(answer=whole_wav, model="tones"):
    with _Server(("127.0.0.1", 0), Reply) as server:
        server.answer = answer
        server.requests = []
        server.pages = {"/v1/models": {"data": [{"id": model}]}}
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
