"""Drives Firefox through Marionette, its built-in WebDriver protocol, which needs no driver program."""

import json
import socket
import subprocess
from contextlib import contextmanager

from tests.support.processes import wait_until

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,  # It is to reach nothing but loopback.
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


class Firefox:
    def __init__(self, connection):
        self._connection = connection
        self._stream = connection.makefile("rb")
        self._receive()
        self.call("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def press(self, *keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def tap(self, selector):
        x, y = self.evaluate(
            f"(found => (found.scrollIntoView({{block: 'center'}}), [found.getBoundingClientRect()])"
            f".map(box => [box.x + box.width / 2, box.y + box.height / 2])[0])(document.querySelector({selector!r}))"
        )
        actions = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        actions += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": actions}
        self.call("PerformActions", actions=[finger])


@contextmanager
def running(program, profile, downloads):
    profile.mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
    (profile / "user.js").write_text("".join(lines))
    words = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        port = profile / "MarionetteActivePort"
        wait_until(lambda: port.exists() and port.read_text().strip(), process)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120) as connection:
            firefox = Firefox(connection)
            firefox.process = process
            yield firefox
    finally:
        process.terminate()
        process.wait()
