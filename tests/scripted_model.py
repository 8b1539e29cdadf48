"""An OpenAI-compatible server on this machine, whose replies are written beforehand."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple


class Http(NamedTuple):
    """A response other than a completion."""

    status: int
    body: object = {"error": {"message": "no"}}
    headers: dict = {}


def completion(content, finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason}
    choice["message"] = {"role": "assistant", "content": content, **message}
    return Http(
        200,
        {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]},
    )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.headers.append(self.headers)
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        if callable(reply):
            reply = reply(server.asked())
        if not isinstance(reply, Http):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(OSError):  # The client may have given up.
            self.send_response(reply.status)
            headers = {"Content-Type": "application/json", "Content-Length": len(body)}
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.headers = [Http(400)], [], []
        self.closing = Event()

    def says(self, *replies):
        """Each is JSON, text, an `Http`, or a function of the last turn. The last one repeats."""
        self.replies, self.requests = list(replies), []
        return self.url

    def asked(self, number=-1):
        """The last turn of a request."""
        return json.loads(self.requests[number]["messages"][-1]["content"])


@contextmanager
def scripted_model():
    with ScriptedModel() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
