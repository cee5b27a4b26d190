"""A small Hugging Face Hub on loopback, which serves folders as repositories."""

import hashlib
import http.server
import json
import re
import threading
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

_INFO = re.compile(r"/api/models/([^/]+/[^/]+)(?:/revision/(.+))?")
_FILE = re.compile(r"/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = urlsplit(self.path).path
        self.server.requests.append(f"{self.command} {path}")
        match = _INFO.fullmatch(path) or _FILE.fullmatch(path)
        commit, files = self.server.commits.get(match and (match[1], unquote(match[2] or "main")), ("", None))
        body = None
        if files is not None:
            body = _info(match[1], commit, files) if match.re is _INFO else files.get(match[3])
        self.send_response(404 if body is None else 200)
        body = body or b""
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", commit)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *details):
        pass


def _info(repository, commit, files):
    siblings = []
    for name, data in files.items():
        siblings.append({"rfilename": name, "size": len(data)})
        if name.endswith((".safetensors", ".bin")):
            siblings[-1]["lfs"] = {"size": len(data), "sha256": hashlib.sha256(data).hexdigest(), "pointerSize": 134}
    return json.dumps({"id": repository, "sha": commit, "siblings": siblings, "cardData": {"license": "mit"}}).encode()


class _Hub(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.commits, self.requests = {}, []

    def push(self, repository, folder):
        """Returns the new commit."""
        files = {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
        commit = hashlib.sha1(b"".join(files.values())).hexdigest()
        self.commits[repository, "main"] = self.commits[repository, commit] = commit, files
        return commit


@contextmanager
def local_hub(monkeypatch):
    """It starts empty, and every request for the Hub goes to it."""
    with _Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        try:
            yield server
        finally:
            server.shutdown()
