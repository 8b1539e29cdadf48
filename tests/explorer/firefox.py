"""Run the system's Firefox, through Marionette. Playwright drives only its own build of it."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager
from itertools import count

from tests.serving import eventually

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER, CONTROL, ARROW_DOWN = "\ue007", "\ue009", "\ue015"

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_PREFERENCES = {
    "marionette.port": 0,
    "browser.download.folderList": 2,
    "network.dns.disabled": True,  # It keeps to the addresses that it is given.
}


class Firefox:
    """Elements are found by XPath, and each search waits for one to appear."""

    def __init__(self, stream):
        self._stream, self._numbers = stream, count()
        self._receive()
        self.call("NewSession", timeouts={"implicit": 30_000})

    def call(self, command, **parameters):
        message = json.dumps([0, next(self._numbers), f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, (command, parameters, error["message"])
        return result

    def find(self, path):
        return self.call("FindElement", using="xpath", value=path)["value"][_ELEMENT]

    def text(self, path):
        return self.call("GetElementText", id=self.find(path))["value"]

    def click(self, path):
        self.call("ElementClick", id=self.find(path))

    def type(self, path, text):
        self.call("ElementSendKeys", id=self.find(path), text=text)

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox(folder):
    """Its profile and its downloads are in the folder."""
    (profile := folder / "profile").mkdir()
    preferences = _PREFERENCES | {"browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    port = profile / "MarionetteActivePort"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: port.exists() and port.read_text())
            with (
                socket.create_connection(("127.0.0.1", int(port.read_text())), 90) as channel,
                channel.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
